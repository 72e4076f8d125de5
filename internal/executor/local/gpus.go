package local

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

const (
	visibleDevices = "CUDA_VISIBLE_DEVICES"
	deviceOrder    = "CUDA_DEVICE_ORDER"
	// busOrder makes CUDA number the GPUs as nvidia-smi does.
	busOrder = "PCI_BUS_ID"
)

// gpu is a GPU, or a MIG instance of one.
type gpu struct {
	// id is what stands for it in CUDA_VISIBLE_DEVICES, and name for the user.
	id, name    string
	uuid, model string
	isMIG       bool
}

// gpuSurvey is what the daemon may use of the machine's GPUs.
type gpuSurvey struct {
	gpus []gpu
	// env makes their ids hold.
	env []string
	// limit says why there are not more, and failure that nvidia-smi failed.
	limit   string
	failure error
}

func surveyGPUs() gpuSurvey {
	listing, failure := listGPUs()
	survey := gpuSurvey{limit: "nvidia-smi lists no more", failure: failure}
	if failure != nil {
		survey.limit = failure.Error()
	} else if !proc.Installed("nvidia-smi") {
		survey.limit = "nvidia-smi is not installed"
	}
	cards := parseGPUs(listing)
	if value, set := os.LookupEnv(visibleDevices); set {
		survey.gpus, survey.limit = visibleGPUs(cards, value, os.Getenv(deviceOrder) == busOrder), fmt.Sprintf("%s is %q", visibleDevices, value)
		return survey
	}
	numbered := numbersHold(cards)
	for _, card := range cards {
		if len(card) > 1 { // with MIG on, only its instances can be used
			card = card[1:]
		} else if !numbered {
			card[0].id = card[0].uuid
		}
		survey.gpus = append(survey.gpus, card...)
	}
	survey.env = []string{deviceOrder + "=" + busOrder}
	return survey
}

// numbersHold reports whether CUDA can number the GPUs as nvidia-smi does. It counts MIG
// instances in a way of its own, and not a GPU that is lost. Some programs take only numbers.
func numbersHold(cards [][]gpu) bool {
	for n, card := range cards {
		if len(card) > 1 || card[0].id != strconv.Itoa(n) {
			return false
		}
	}
	return true
}

// listGPUs has a time limit, since nvidia-smi hangs with its driver.
func listGPUs() (string, error) {
	const limit, bytes, width = time.Minute, 1 << 20, 200
	if !proc.Installed("nvidia-smi") {
		return "", nil
	}
	out := capture.New(bytes, 0, nil)
	result, err := proc.Run(context.Background(), proc.Command{Shell: "nvidia-smi -L", Dir: "/", Stdout: out, Stderr: out, Timeout: limit})
	switch {
	case err != nil:
		return "", err
	case result.TimedOut:
		return "", fmt.Errorf("`nvidia-smi -L` gave no answer in %s", limit)
	case result.Code != 0:
		complaint := slices.DeleteFunc(slices.Collect(strings.Lines(out.String())), func(line string) bool { return strings.Contains(line, "(UUID:") })
		return out.String(), fmt.Errorf("`nvidia-smi -L` exited %d: %s", result.Code, textfile.Line(strings.Join(complaint, ""), width))
	}
	return out.String(), nil
}

var (
	gpuLine = regexp.MustCompile(`^GPU\s+(\d+):\s+(.+?)\s+\(UUID:\s*(\S+)\)`)
	migLine = regexp.MustCompile(`^(MIG\s+\S+)\s+Device\s+(\d+):\s+\(UUID:\s*(\S+)\)`)
)

// parseGPUs reads `nvidia-smi -L`. Each card is a GPU followed by its MIG instances.
func parseGPUs(listing string) (cards [][]gpu) {
	const width = 60
	for line := range strings.Lines(listing) {
		line = strings.TrimSpace(line)
		if m := gpuLine.FindStringSubmatch(line); m != nil {
			cards = append(cards, []gpu{{id: m[1], name: m[1], uuid: m[3], model: textfile.Line(m[2], width)}})
		} else if m := migLine.FindStringSubmatch(line); m != nil && len(cards) > 0 {
			card := &cards[len(cards)-1]
			whole := (*card)[0]
			*card = append(*card, gpu{id: m[3], name: whole.name + ":" + m[2], uuid: m[3], model: whole.model + " " + textfile.Line(m[1], width), isMIG: true})
		}
	}
	return cards
}

// visibleGPUs reads the daemon's CUDA_VISIBLE_DEVICES, which ends at the first entry
// that names nothing. Without a listing, a GPU is a kind of its own.
func visibleGPUs(cards [][]gpu, value string, inBusOrder bool) (visible []gpu) {
	all := slices.Concat(cards...)
	// By default CUDA numbers the fastest first, so a number does not tell the model.
	numbered := numbersHold(cards) && (inBusOrder || len(runsOf(cards, func(card []gpu) string { return card[0].model })) == 1)
	for id := range strings.SplitSeq(value, ",") {
		id = strings.TrimSpace(id)
		n, err := strconv.Atoi(id)
		isNumber, isUUID := err == nil && n >= 0, strings.HasPrefix(id, "GPU-") || strings.HasPrefix(id, "MIG-")
		i := slices.IndexFunc(all, func(g gpu) bool {
			return isNumber && g.id == strconv.Itoa(n) || isUUID && strings.HasPrefix(g.uuid, id)
		})
		if !isNumber && !isUUID || i < 0 && len(all) > 0 && !strings.HasPrefix(id, "MIG-GPU-") {
			break
		}
		g := gpu{name: id, model: "GPU " + id, isMIG: strings.HasPrefix(id, "MIG-")}
		if i >= 0 && (isUUID || numbered) {
			g = all[i]
		}
		if g.id = id; !slices.ContainsFunc(visible, func(other gpu) bool { return other.name == g.name }) {
			visible = append(visible, g)
		}
	}
	return visible
}

// shareGPUs gives each slot its GPUs, and says how. Unless the config says, that is one.
func shareGPUs(survey gpuSurvey, config study.Config) (shares []share, terms []string, err error) {
	slots, gpus := config.Parallel, survey.gpus
	each, tenants := 1, slots
	switch asked := config.GPUs; {
	case asked == nil && len(gpus) == 0:
		if survey.failure != nil {
			terms = []string{fmt.Sprintf("Warning: no slot gets a GPU of its own, since %v. If the harness needs none, set gpus: 0.", survey.failure)}
		}
		return make([]share, slots), terms, nil
	case asked == nil:
	case *asked == 0:
		return slices.Repeat([]share{{env: []string{visibleDevices + "="}}}, slots), []string{"GPUs: the slots see none."}, nil
	case *asked < 1:
		const rounding = 1e-9
		tenants = int(min(float64(slots), 1 / *asked + rounding))
	default:
		each, tenants = int(*asked), 1
	}
	if needed := (slots*each + tenants - 1) / tenants; needed > len(gpus) {
		return nil, nil, study.Refuse("%d slots with gpus: %v need %s, and the daemon may use %d (%s); lower parallel or gpus",
			slots, *config.GPUs, study.Plural(needed, "GPU"), len(gpus), survey.limit)
	}
	gpus = commonestFirst(gpus)
	if each > 1 && slices.ContainsFunc(gpus[:slots*each], func(g gpu) bool { return g.isMIG }) {
		return nil, nil, study.Refuse("gpus is %d, and a process can use only one MIG instance; set gpus: 1, or name whole GPUs in %s", each, visibleDevices)
	}
	for slot := range slots {
		first, sharers := slot*each, 1
		if slots > len(gpus) {
			first = slot % len(gpus)
			sharers = (slots - first + len(gpus) - 1) / len(gpus)
		}
		shares = append(shares, shareOf(gpus[first:first+each], sharers, survey.env))
	}
	terms = []string{describe("GPUs", shares)}
	if survey.failure != nil {
		terms = append(terms, fmt.Sprintf("Warning: a GPU may be missing, since %v.", survey.failure))
	}
	if slots > len(gpus) && config.GPUs == nil {
		terms = append(terms, fmt.Sprintf("Warning: the %d slots share %s, so a run may slow another or take its memory. "+
			"Set parallel: %d, or gpus: 0 if the harness needs none.", slots, study.Plural(len(gpus), "GPU"), len(gpus)))
	}
	return shares, terms, nil
}

// commonestFirst makes for as few kinds of slot as there can be.
func commonestFirst(gpus []gpu) []gpu {
	counts, first := map[string]int{}, map[string]int{}
	for i, g := range slices.Backward(gpus) {
		counts[g.model], first[g.model] = counts[g.model]+1, i
	}
	return slices.SortedStableFunc(slices.Values(gpus), func(a, b gpu) int {
		return cmp.Or(counts[b.model]-counts[a.model], first[a.model]-first[b.model])
	})
}

func shareOf(gpus []gpu, sharers int, env []string) share {
	var ids, names, kinds []string
	for _, g := range gpus {
		ids, names = append(ids, g.id), append(names, g.name)
	}
	for _, same := range runsOf(gpus, func(g gpu) string { return g.model }) {
		amount := strconv.Itoa(len(same))
		if sharers > 1 {
			amount += "/" + strconv.Itoa(sharers)
		}
		kinds = append(kinds, amount+" "+same[0].model)
	}
	return share{
		place: "GPU " + strings.Join(names, ","), hardware: strings.Join(kinds, " and "),
		env: append(slices.Clip(env), visibleDevices+"="+strings.Join(ids, ",")),
	}
}
