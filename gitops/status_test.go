package gitops

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestStatusWithinSomePlaces(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"src/a": "1", "src2/a": "1", "*": "1"})
	put(t, c.Root, files{"src/a": "22", "src2/a": "22", "*": "22"})
	status, err := c.Status("src", "*", "missing")
	check(t, err)
	same(t, "the status", status.Branch+": "+strings.Join(status.Changed, " "), "main: * src/a")
}

// A switch reads the index only where no status vouches for it.
func TestStagedWorkIsSparedWhateverAStatusSaw(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"stage src", "src stage", "stage sr", "stage ."} {
		c := newCheckout(t, files{"src/a": "1"})
		plan, _ := c.plan(c.head(), c.draft(c.head(), files{"src/a": "2"}))
		for step := range strings.FieldsSeq(order) {
			if step == "stage" {
				put(t, c.Root, files{"src/a": "mine"})
				c.git("add", "src/a")
				put(t, c.Root, files{"src/a": "1"})
			} else {
				_, err := c.Status(step)
				check(t, err)
			}
		}
		same(t, order, c.apply(plan)+" "+c.git("show", ":src/a"), "src/a mine")
	}
}

func FuzzWhatGitPrints(f *testing.F) {
	f.Add("# branch.oid abc\x00# branch.head main\x001 .M N... 100644 100644 100644 a b some file\x00")
	f.Add("100644 abc 0\ta\x00100644 blob abc\tb\x00:100644 100644 a b M\x00c\x00")
	f.Add("?? a\x00 M b\x00D  c\x00")
	f.Add("100644 a\x00hh40000 b\x00hh")
	f.Fuzz(func(t *testing.T, out string) {
		paths, staged := readStatus([]byte(out)).Changed, map[string]Entry{}
		readStaged([]byte(out), staged)
		maps.Insert(staged, readListed([]byte(out)))
		for name := range staged {
			paths = append(paths, name)
		}
		changes, _ := readChanges([]byte(out))
		added, changed := readUnstaged([]byte(out))
		for _, name := range slices.Concat(paths, pathsOf(changes), added, changed) {
			same(t, "a path is printed whole", strings.Contains(out+"\x00", name+"\x00"), true)
		}
		if entries, whole := decodeTree([]byte(out), 2); whole {
			object, err := entries.encode()
			check(t, err)
			again, _ := decodeTree(object, 2)
			same(t, "a tree is read as it is written", maps.Equal(entries, again), true)
		}
	})
}
