package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// manual returns the README and the pages under docs, by path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	guides, _ := filepath.Glob("../../docs/guides/*.md")
	paths = append(paths, guides...)
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../autoresearch.example.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func TestTheManualsCommandsAreAccepted(t *testing.T) {
	count := 0
	for path, page := range manual(t) {
		for _, block := range fenced.FindAllStringSubmatch(page, -1) {
			var script strings.Builder
			if block[1] == "sh" {
				script.WriteString(block[2])
			}
			for _, turn := range turnsOf(block[2]) {
				script.WriteString(turn.command + "\n")
			}
			calls, err := invocations(script.String())
			if err != nil {
				t.Errorf("%s: %v in:\n%s", path, err, block[2])
			}
			for _, args := range calls {
				count++
				if _, err := accepts(args); err != nil {
					t.Errorf("%s has %q: %v", path, args, err)
				}
			}
		}
	}
	if count < 30 {
		t.Errorf("only %d commands were found", count)
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	pages := manual(t)
	for path := range pages {
		if name := strings.TrimPrefix(path, "../../"); name != "README.md" && !strings.Contains(pages["../../README.md"], "("+name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, heading, dropped := regexp.MustCompile(`\]\(([^)#:\s]*)(#[^)]+)?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	pages, anchors := manual(t), map[string]bool{}
	for path, page := range pages {
		pages[path] = fenced.ReplaceAllString(page, "")
		for _, title := range heading.FindAllStringSubmatch(pages[path], -1) {
			anchors[path+"#"+strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
		}
	}
	for path, page := range pages {
		for _, found := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !anchors[target+found[2]] {
				t.Errorf("%s links to %s%s, which is not there", path, found[1], found[2])
			}
		}
	}
}
