package study

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"autoresearch/metrics"
)

func TestEveryKeyReadsItsForms(t *testing.T) {
	type forms map[string]any
	two := []metrics.Metric{{Name: "p99.Latency", Direction: metrics.Lower}, {Name: "a:b", Direction: metrics.Higher}}
	keys := map[string]struct {
		field func(Config) any
		forms forms
	}{
		"objective":   {func(c Config) any { return c.Objective }, forms{"Go fast # why": "Go fast", "|\n  a\n  ---\n  b": "a\n---\nb", "42": "42", "": "Lower ms", "\u00a0a\u00a0b": "a b"}},
		"target":      {func(c Config) any { return c.Target }, forms{"a": []string{"a"}, "a, b c,": []string{"a", "b c"}, "[a, 'b,c']": []string{"a", "b,c"}, "\n- a\n- none": []string{"a", "none"}, "'*.{c,h}, x'": []string{"*.{c,h}", "x"}, `a\[1`: []string{`a\[1`}}},
		"off_limits":  {func(c Config) any { return c.OffLimits }, forms{"": []string(nil), "none": []string{}, "[]": []string{}, `".git/, data/"`: []string{".git/", "data/"}}},
		"constraints": {func(c Config) any { return c.Constraints }, forms{"short, plain": []string{"short, plain"}, "[&a x, *a]": []string{"x", "x"}, "None": []string{}}},

		"eval_harness":   {func(c Config) any { return c.Harness }, forms{"go run . | tee x": "go run . | tee x", `"! false"`: "! false", "true": "true"}},
		"time_budget":    {func(c Config) any { return c.TimeLimit }, forms{"300": 5 * time.Minute, "0.5": time.Second / 2, "5 Min": 5 * time.Minute, "1 hour 30 minutes": 90 * time.Minute, "250ms": time.Second / 4, "~": time.Duration(0)}},
		"checks_script":  {func(c Config) any { return c.Checks }, forms{"make test": "make test", "none": ""}},
		"checks_timeout": {func(c Config) any { return c.ChecksTimeout }, forms{"": 5 * time.Minute, `""`: 5 * time.Minute, "2m": 2 * time.Minute}},
		"pass_env":       {func(c Config) any { return c.PassEnv }, forms{"OPENAI_API_KEY, x": []string{"OPENAI_API_KEY", "x"}}},

		"primary_metric":    {func(c Config) any { return c.Primary.Name }, forms{"p99.Latency/µs": "p99.Latency/µs"}},
		"metric_direction":  {func(c Config) any { return c.Primary.Direction }, forms{"Lower_Is_Better": metrics.Lower, "higher is better": metrics.Higher, "max": metrics.Higher}},
		"secondary_metrics": {func(c Config) any { return c.Secondary }, forms{"p99.Latency:lower, a:b:higher": two, `{"p99.Latency": lower_is_better, "a:b": max}`: two, "\n- p99.Latency: lower\n- a:b:higher": two, "none": []metrics.Metric(nil)}},
		"metric_last":       {func(c Config) any { return c.MetricLast }, forms{"[Loss]": []string{"Loss"}}},
		"threshold":         {func(c Config) any { return c.Threshold }, forms{"2e-3": metrics.Amount{Value: 0.002}, "50%": metrics.Amount{Value: 0.5, Relative: true}, "any improvement": metrics.Amount{}}},

		"metric_mode":         {func(c Config) any { return c.Mode }, forms{"": metrics.Single, "Primary-Secondary\nsecondary_metrics: a:min": metrics.PrimarySecondary}},
		"metric_weights":      {func(c Config) any { return c.Weights }, forms{"{ms: 0.7, A: 0}": map[string]float64{"ms": 0.7, "A": 0}, "\nmetric_mode: weighted\nsecondary_metrics: a:min": map[string]float64{"ms": 1, "a": 1}}},
		"secondary_tolerance": {func(c Config) any { return c.SecondaryTolerance }, forms{"": metrics.Amount{Value: 0.1, Relative: true}, "0": metrics.Amount{}}},
		"limits":              {func(c Config) any { return fmt.Sprint(c.Limits) }, forms{"mb<=7e4, tests = 12": "[mb <= 70000 tests == 12]", "[a > -1]": "[a > -1]", `{mb: "≤ 5"}`: "[mb <= 5]"}},
		"verdict":             {func(c Config) any { return c.Greedy }, forms{"": false, "Greedy": true}},
		"simplicity":          {func(c Config) any { return c.Simplicity }, forms{"": true, "off": false}},
		"tolerance":           {func(c Config) any { return fmt.Sprint(c.Tolerance) }, forms{"auto": "<nil>", "50%": "&{0.5 true}"}},
		"line_cost":           {func(c Config) any { return c.LineCost }, forms{"": metrics.Amount{Value: 0.0001, Relative: true}, "0": metrics.Amount{}}},
		"overlap":             {func(c Config) any { return c.Overlap != nil && !*c.Overlap }, forms{"": false, "true": false, "No": true}},
		"baseline_runs":       {func(c Config) any { return c.BaselineRuns }, forms{"": 0, "10": 10}},
		"audit_runs":          {func(c Config) any { return c.AuditRuns }, forms{"": 0, "2": 2}},
		"holdout_harness":     {func(c Config) any { return c.Holdout }, forms{"make holdout": "make holdout", "none": ""}},

		"metric_format":   {func(c Config) any { return fmt.Sprint(c.Formats) }, forms{"{p99.Ms: 'json:a.b'}": "map[p99.Ms:json:a.b]", "'ms: wall_time, kb: size:dist'": "map[kb:size:dist ms:wall_time]"}},
		"checkpoint_mode": {func(c Config) any { return c.Checkpoint }, forms{"": 0.0, "5": 0.05, "50%": 0.5, "never": 0.0}},
		"validate_target": {func(c Config) any { return c.ValidateTarget }, forms{"": true, "false": false}},
		"setup":           {func(c Config) any { return c.Setup }, forms{"npm ci": "npm ci", "none": ""}},
		"link":            {func(c Config) any { return c.Link }, forms{"": []string(nil), "none": []string{}, "data, .venv": []string{"data", ".venv"}}},

		"budget_max_experiments": {func(c Config) any { return c.MaxExperiments }, forms{"0": 0, `"50"`: 50, "010": 10, "100 runs": 100, "1 Experiment": 1, "Infinity": Unlimited, "": Unlimited}},
		"budget_max_hours":       {func(c Config) any { return c.MaxTime }, forms{"2.5": 150 * time.Minute, "90m": 90 * time.Minute, "2 days": 48 * time.Hour, "1d12h": 36 * time.Hour, "unlimited": time.Duration(0)}},
		"budget_max_cost_usd":    {func(c Config) any { return c.MaxCost }, forms{"": 0.0, "10": 10.0, "$2.50": 2.5, "0.5 USD": 0.5, "3 dollars": 3.0, "none": 0.0}},
		"prices":                 {func(c Config) any { return c.Prices }, forms{"none": Prices(nil), "{A.b: {input: 1, Output: $4}, c: 0, d: free}": Prices{"A.b": {Input: 1, Output: 4}, "c": {}, "d": {}}, "'{a: 0}'": Prices{"a": {}}}},
		"until":                  {func(c Config) any { return c.Until }, forms{"07:30": "07:30", "7 pm": "7 pm", "none": ""}},
		"min_free_disk":          {func(c Config) any { return c.MinFreeDisk }, forms{"": int64(200 << 20), "2G": int64(2 << 30)}},
		"artifacts":              {func(c Config) any { return c.Artifacts }, forms{"out/*.pt, a": []string{"out/*.pt", "a"}}},
		"sandbox":                {func(c Config) any { return c.Sandbox }, forms{"": "agent", "Strict": "strict", "off": "off", "false": "off", "none": "off"}},
		"caches":                 {func(c Config) any { return c.Caches }, forms{"~/.cache, /data": []string{"~/.cache", "/data"}}},
		"keep_awake":             {func(c Config) any { return c.KeepAwake }, forms{"": true, "no": false}},
		"notify_url":             {func(c Config) any { return c.NotifyURLs }, forms{"http://a/b,c, https://d": []string{"http://a/b,c", "https://d"}, "none": []string{}}},
		"notify_format":          {func(c Config) any { return c.NotifyFormat }, forms{"": "auto", "Slack": "slack"}},
		"notify_command":         {func(c Config) any { return c.NotifyCommand }, forms{"mail me": "mail me"}},
		"notify_on":              {func(c Config) any { return c.NotifyOn }, forms{"": []string{"finished", "blocked", "checkpoint"}, "Blocked": []string{"blocked"}}},
		"before_experiment":      {func(c Config) any { return c.BeforeHook }, forms{"a b": "a b", "none": ""}},
		"after_experiment":       {func(c Config) any { return c.AfterHook }, forms{"a b": "a b", "none": ""}},
		"hook_timeout":           {func(c Config) any { return c.HookTimeout }, forms{"": time.Minute}},
		"agent_args":             {func(c Config) any { return c.AgentArgs }, forms{"--effort 'very high'": "--effort 'very high'"}},
		"agent_silence":          {func(c Config) any { return c.AgentSilence }, forms{"": 10 * time.Minute}},
		"subject_agent":          {func(c Config) any { return c.SubjectAgent }, forms{"Claude": "claude", "none": ""}},
		"judge_agent":            {func(c Config) any { return c.JudgeAgent }, forms{"pi": "pi"}},
		"disk_cap":               {func(c Config) any { return c.DiskCap }, forms{"": int64(1 << 30), "500 mb": int64(500 << 20), "1.5GiB": int64(3 << 29), "2K": int64(2048)}},
		"tag":                    {func(c Config) any { return c.Tag }, forms{"autoresearch/v1.2": "v1.2", "2026-01-31": "2026-01-31", "1.10": "1.10"}},

		"brief_tokens":      {func(c Config) any { return c.BriefTokens }, forms{"": 20000, "4000": 4000}},
		"strategies":        {func(c Config) any { return fmt.Sprint(c.Strategies) }, forms{"": "[refine backlog combine simplify radical explore sweep]", "Refine, sweep": "[refine sweep]", "none": "[]"}},
		"explore_after":     {func(c Config) any { return c.ExploreAfter }, forms{"": 20, "5": 5}},
		"sweep_experiments": {func(c Config) any { return c.SweepExperiments }, forms{"": 0, "12": 12}},

		"proposer":         {func(c Config) any { return c.Proposer }, forms{"LLM": "llm", "": ""}},
		"proposer_command": {func(c Config) any { return c.ProposerCommand }, forms{"./edit.sh 'a b'": "./edit.sh 'a b'"}},
		"proposer_timeout": {func(c Config) any { return c.ProposerTimeout }, forms{"": 30 * time.Minute, "60": time.Minute}},
		"model":            {func(c Config) any { return c.Model }, forms{"Org/Model:7B": "Org/Model:7B"}},
		"models": {func(c Config) any { return c.Models }, forms{
			"a:7b, opus[1m]": []ModelEntry{{Model: "a:7b"}, {Model: "opus[1m]"}}, "none": []ModelEntry(nil), "[]": []ModelEntry(nil),
			"\n- a\n- {Model: b, base-url: 'http://localhost/v1', api: Chat, key_env: $B}": []ModelEntry{{Model: "a"}, {"b", "http://localhost/v1", "chat", "B"}},
		}},
		"fallback_models": {func(c Config) any { return c.FallbackModels }, forms{
			"{model: a}": []ModelEntry{{Model: "a"}}, "'[a]'": []ModelEntry{{Model: "a"}}, "'a, {model: b, key_env: B}'": []ModelEntry{{Model: "a"}, {Model: "b", KeyEnv: "B"}},
		}},
		"base_url":       {func(c Config) any { return c.BaseURL }, forms{"http://localhost:8080/v1": "http://localhost:8080/v1"}},
		"api":            {func(c Config) any { return c.API }, forms{"": "auto", "Responses": "responses"}},
		"model_timeout":  {func(c Config) any { return c.ModelTimeout }, forms{"": 10 * time.Minute, "1h": time.Hour}},
		"outage_timeout": {func(c Config) any { return c.OutageTimeout }, forms{"": 6 * time.Hour, "20 sec": 20 * time.Second}},

		"hidden":          {func(c Config) any { return c.Hidden }, forms{"evals, *.key": []string{"evals", "*.key"}}},
		"precheck_script": {func(c Config) any { return c.Precheck }, forms{"make lint": "make lint", "none": ""}},
		"profile_command": {func(c Config) any { return c.Profile }, forms{"make profile": "make profile", "none": ""}},
		"subject_model":   {func(c Config) any { return c.SubjectModel }, forms{"Small": "Small"}},
		"subject_command": {func(c Config) any { return c.SubjectCommand }, forms{"agent -p": "agent -p", "none": ""}},
		"judge_model":     {func(c Config) any { return c.JudgeModel }, forms{"Large": "Large"}},
		"judge_command":   {func(c Config) any { return c.JudgeCommand }, forms{"agent -p": "agent -p", "none": ""}},
		"trigger_mode":    {func(c Config) any { return c.TriggerMode }, forms{"": "choose", "Predict": "predict"}},

		"executor":                {func(c Config) any { return c.Executor }, forms{"": "local", "Slurm": "slurm"}},
		"parallel":                {func(c Config) any { return [2]int{c.Parallel, c.ParallelDrafts} }, forms{"": [2]int{1, 1}, "8": [2]int{8, 8}, "64": [2]int{64, 16}}},
		"parallel_drafts":         {func(c Config) any { return c.ParallelDrafts }, forms{"2\nparallel: 8": 2}},
		"cpus":                    {func(c Config) any { return c.CPUs }, forms{"": 0, "4": 4}},
		"gpus":                    {func(c Config) any { return c.GPUs }, forms{"": (*float64)(nil), "0": new(0.0), "0.5": new(0.5)}},
		"memory":                  {func(c Config) any { return c.Memory }, forms{"": int64(0), "2GB": int64(2 << 30)}},
		"budget_max_worker_hours": {func(c Config) any { return c.MaxWorkerTime }, forms{"": time.Duration(0), "100": 100 * time.Hour}},

		"ray_address":     {func(c Config) any { return c.RayAddress }, forms{"": "", "http://head:8265/": "http://head:8265"}},
		"ray_resources":   {func(c Config) any { return c.RayResources }, forms{"{'accelerator_type:A100': 0.001}": map[string]float64{"accelerator_type:A100": 0.001}, "ssd:1": map[string]float64{"ssd": 1}}},
		"slurm_partition": {func(c Config) any { return c.SlurmPartition }, forms{"gpu,spot": "gpu,spot", "none": ""}},
		"slurm_gres":      {func(c Config) any { return c.SlurmGres }, forms{"gpu:a100:1": "gpu:a100:1"}},
		"slurm_dir":       {func(c Config) any { return c.SlurmDir }, forms{"/scratch/jobs": "/scratch/jobs"}},
		"slurm_options": {func(c Config) any { return c.SlurmOptions }, forms{
			"-A lab -C 'a100|h100'": []string{"-A", "lab", "-C", "a100|h100"}, "[--qos=low, -t 30]": []string{"--qos=low", "-t", "30"}, "none": []string(nil),
		}},

		"concurrency": {func(c Config) any { return c.Concurrency }, forms{"": 4, "16": 16}},
	}
	equal(t, "the keys tested", slices.Sorted(maps.Keys(keys)), slices.Sorted(slices.Values(Keys())))
	dir := t.TempDir()
	for name, key := range keys {
		others := slices.DeleteFunc(strings.SplitAfter(required, "\n"), func(line string) bool { return strings.HasPrefix(line, name+":") })
		for form, want := range key.forms {
			config, err := LoadConfig(dir, document(t, strings.Join(others, "")+name+": "+form), nil)
			check(t, err)
			equal(t, name+": "+form, key.field(config), want)
		}
	}
}

func TestAMistakeNamesItsLineAndFix(t *testing.T) {
	for line, fix := range map[string]string{
		"eval_harnes: x":                     "did you mean eval_harness?",
		"direction: lower":                   "did you mean metric_direction?",
		"budget: 50":                         "did you mean budget_max_experiments?",
		"benchmark:":                         "did you mean eval_harness?",
		"openai_api_key: abc":                "set OPENAI_API_KEY",
		"Model: other":                       "already set on line 3",
		"proposer: lmm":                      "did you mean llm?",
		"metric_direction: down":             "lower_is_better",
		"primary_metric: ms per op":          "only the NAME",
		"secondary_metrics: mem":             "mem:lower",
		"secondary_metrics: a:min, a:max":    "named twice",
		"metric_weights: a:1, a:2":           "named twice",
		"ray_resources: a:1, a:2":            "named twice",
		"metric_format: [a: colon, a: json]": "named twice",
		"limits: mb < 7 GB":                  "a plain number",
		"ray_address: ray://head:10001":      "http://head:8265",
		"ray_address: http://u:p@head":       "RAY_AUTH_TOKEN",
		"ray_resources: {GPU: 1}":            "the key gpus",
		"ray_resources: {ssd: 1.5}":          "a whole amount",
		"slurm_options: -C a|b":              "as in a shell",
		"slurm_options: -A $LAB":             "write its value",
		"metric_weights: {a: -1}":            "not negative",
		"secondary_tolerance: 5":             "in percent",
		"audit_runs: 1":                      "from 2 to 1000",
		"overlap: maybe":                     "neither true nor false",
		"threshold: -1":                      "not negative",
		"threshold: 0,5":                     "0.002",
		"budget_max_experiments: 2.9":        "whole number",
		"budget_max_experiments: -1":         "whole number",
		"budget_max_hours: 0":                "positive duration",
		"time_budget: soon":                  "90s",
		"disk_cap: 100":                      "500MB",
		"tag: my study":                      "my-study",
		"tag: x.lock":                        "cannot name a branch",
		"base_url: localhost:8080":           "http://",
		"base_url: http://u:p@localhost":     "holds a login",
		"models: [a, {url: b}]":              "entry 2: \"url\" is unknown",
		"models: [{api: chat}]":              "names no model",
		"models: [[a]]":                      "one value",
		"models: '[a'":                       "not a list of models",
		"models: {model: a, api_key: b}":     "name its variable in key_env",
		"models: {key_env: sk-abc}":          "never the key itself",
		"target: /src":                       "relative",
		"target: 'a[1'":                      "close its brackets",
		`off_limits: data\raw`:               "write data/raw",
		"target: [src, '!src/gen']":          "off_limits",
		"target: [src, !src/gen ]":           "quotes",
		"checks_script: ! grep -r TODO .":    "quotes",
		"eval_harness: [a, b]":               "one value",
		"objective: Faster: much":            "quotes",
		"objective: 'open":                   "invalid YAML",
		"target: *.py":                       "quotes",
		"target: [a, b":                      "invalid YAML",
		"\ttarget: a":                        "indent with spaces",
		"- target":                           "invalid YAML",
		"target:src":                         "a space after the colon",
		" target: src":                       "remove the blanks",
	} {
		t.Run(line, func(t *testing.T) {
			_, err := ParseDocument("\n---\nmodel: m\n# remark\n" + line + "\napi: chat\n---\n")
			refused(t, err, "autoresearch.md, line 5: ", fix)
		})
	}
}

func TestAnIncompleteConfigIsRefused(t *testing.T) {
	for line := range strings.Lines(required) {
		key, _, _ := strings.Cut(line, ":")
		_, err := LoadConfig(t.TempDir(), document(t, strings.Replace(required, line, "", 1)), nil)
		refused(t, err, key+" is not set")
	}
	_, err := LoadConfig(t.TempDir(), document(t, required+"secondary_metrics: ms:lower"), nil)
	refused(t, err, "name it once")
}

func TestNoMetricIsTakenForTheWeightedScore(t *testing.T) {
	load := func(more string) error {
		_, err := LoadConfig(t.TempDir(), document(t, "target: src\neval_harness: bench\n"+more), nil)
		return err
	}
	const own = "primary_metric: weighted_score\nmetric_direction: "
	check(t, load(own+"higher"))
	for _, more := range []string{
		own + "lower",
		own + "higher\nsecondary_metrics: ms:lower\nmetric_mode: weighted",
		"primary_metric: ms\nmetric_direction: lower\nsecondary_metrics: weighted_score:higher",
	} {
		refused(t, load(more), "another name")
	}
}

func TestScriptsBecomeCommands(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{HarnessFile, ChecksFile, "my bench", "bench.py"} {
		write(t, filepath.Join(dir, name), "")
	}
	check(t, os.Chmod(filepath.Join(dir, "my bench"), 0o755))
	const checks = "bash ./autoresearch.checks.sh"
	for front, want := range map[string][2]string{
		"":                                      {"bash ./autoresearch.sh", checks},
		"eval_harness: my bench":                {"'./my bench'", checks},
		"eval_harness: bench.py":                {"bench.py", checks},
		"checks_script: autoresearch.checks.sh": {"bash ./autoresearch.sh", checks},
		"checks_script: a || b":                 {"bash ./autoresearch.sh", checks + " && (\na || b\n)"},
	} {
		config, err := LoadConfig(dir, document(t, strings.Replace(required, "eval_harness: make bench", front, 1)), nil)
		check(t, err)
		equal(t, fmt.Sprintf("%q", front), [2]string{config.Harness, config.Checks}, want)
	}
}
