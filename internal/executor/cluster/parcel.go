package cluster

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/capture"
	"autoresearch/loop"
)

//go:embed worker.py
var worker string

// Launch is the shell command that starts the worker's program, in a directory that has
// [Snapshot.Beside] and the tree, as the directory "tree" or the archive "tree.tar".
const Launch = `exec "$(command -v python3 || command -v /usr/libexec/platform-python || command -v python || echo python3)" -I -S worker.py`

// A Parcel is what an [Engine] needs to submit a job.
type Parcel struct {
	// Name is the job's name on the cluster.
	Name string
	// Avoid are places to keep it from, if it can run elsewhere.
	Avoid []string
	Snapshot
	Order Order
}

// An Order tells the worker's program what to do. It goes into the variable
// AUTORESEARCH_ORDER, or else the file "order". An engine fills in the last two fields.
type Order struct {
	Command string `json:"command"`
	Setup   string `json:"setup"`
	// Dir is the study's directory in the tree, and Checkout the user's own, if workers see it.
	Dir      string `json:"dir"`
	Checkout string `json:"checkout"`
	// Env is added to the worker's own. Its entries need not be UTF-8.
	Env       [][]byte          `json:"env"`
	Timeout   float64           `json:"timeout"`
	CPUs      int               `json:"cpus"`
	Sizes     []string          `json:"sizes"`
	Artifacts []artifactPattern `json:"artifacts"`
	// Withheld are variables of the worker's that the command does not get.
	Withheld []string `json:"withheld"`
	// Linked are paths that the worker must see.
	Linked []string `json:"linked"`
	// ArtifactRoom is how many bytes of artifacts the log may carry. With 0 they stay
	// in the tree, which the daemon must be able to read.
	ArtifactRoom int64 `json:"artifact_room"`
	// Memory is a limit to enforce, for a cluster that does not.
	Memory int64 `json:"memory"`
}

// Encode returns the order as the worker's program reads it.
func (o Order) Encode() string {
	text, _ := json.Marshal(o) // it has nothing that could fail
	return base64.StdEncoding.EncodeToString(text)
}

// credentials are those of the clusters. They are never sent, and a command sees the
// worker's own only through pass_env.
func credentials() []string { return []string{"RAY_AUTH_TOKEN", "SLURM_JWT"} }

func (p *Pool) pack(job loop.Job) (Parcel, error) {
	config := p.setup.Config
	dir, err := filepath.Rel(p.setup.Root, job.Dir)
	if err != nil {
		return Parcel{}, err
	}
	links, err := p.links()
	if err != nil {
		return Parcel{}, err
	}
	order := Order{
		Command: job.Command, Setup: config.Setup, Dir: filepath.ToSlash(dir), Timeout: job.Timeout.Seconds(), CPUs: config.CPUs,
		Env: travelling(job.Env, config.PassEnv), Sizes: append([]string{}, job.Sizes...), Artifacts: []artifactPattern{}, Linked: []string{},
		Withheld: slices.DeleteFunc(credentials(), func(name string) bool { return slices.Contains(config.PassEnv, name) }),
	}
	if p.engine.SharesFiles() {
		order.Checkout = filepath.Join(p.setup.Home, dir)
	}
	for _, glob := range job.Artifacts {
		order.Artifacts = append(order.Artifacts, patternOf(glob))
	}
	for _, name := range links {
		order.Linked = append(order.Linked, filepath.Join(p.setup.Home, name))
	}
	// The tree has these through a link, whose place a copy's folder would take.
	job.Extra = slices.DeleteFunc(slices.Clone(job.Extra), func(name string) bool {
		return slices.ContainsFunc(links, func(link string) bool { return strings.HasPrefix(name, link+"/") })
	})
	snapshot, err := snapshotOf(p.setup, job)
	snapshot.home, snapshot.links = p.setup.Home, links
	return Parcel{Name: nameOf(job.ID), Avoid: p.avoided(job.Avoid), Snapshot: snapshot, Order: order}, err
}

// travelling picks the variables of pass_env and those that the loop has set for the
// job. The daemon's own settings have the same prefix, and may be secret.
func travelling(env, passed []string) [][]byte {
	picked := [][]byte{}
	for _, entry := range capture.WithoutModelKeys(capture.WithoutWebhook(env)) {
		name, value, _ := strings.Cut(entry, "=")
		ofTheJob := strings.HasPrefix(name, "AUTORESEARCH_") && value != os.Getenv(name)
		if ofTheJob || slices.Contains(passed, name) && !slices.Contains(credentials(), name) {
			picked = append(picked, []byte(entry))
		}
	}
	return picked
}
