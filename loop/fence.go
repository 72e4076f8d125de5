package loop

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autoresearch/internal/proc"
	"autoresearch/internal/study"
	"autoresearch/internal/worktree"
)

// Fence says what a process must be kept from.
type Fence = proc.Fence

// fencedProposer names the proposer if it is to be confined, and returns how,
// less the paths.
func (s *session) fencedProposer() (string, *Fence) {
	proposer, strict := s.config.Proposer, s.config.Sandbox == "strict"
	switch {
	case s.config.Sandbox == "off", proposer == "llm", proposer == "tune":
	case slices.Contains(study.Agents(), proposer):
		return proposer, &Fence{}
	case s.config.ProposerCommand != "" && (strict || s.scope.Hides()):
		return "the proposer command", &Fence{Lenient: !strict}
	}
	return "", nil
}

// draftFence confines a proposer that works in the private tree at root.
func (s *session) draftFence(root string) *Fence {
	_, f := s.fencedProposer()
	if f == nil {
		return nil
	}
	checkouts, caches := s.checkouts(), s.writableCaches()
	repository := slices.Concat(checkouts, s.repo.Lenders(), []string{s.repo.CommonDir})
	f.Writable, f.Sockets = append([]string{root}, caches...), s.store.ControlDirs()
	for _, path := range userSettings() {
		// Landlock would shut the home directory for their sake.
		if proc.Confinement().Name == proc.Bubblewrap || checkoutOf(path, checkouts) != "" {
			f.Guarded = append(f.Guarded, path)
		}
	}
	if !s.scope.Hides() {
		f.Guarded = append(f.Guarded, repository...)
		return f
	}
	// Logs, bytecode and build outputs give hidden files away too, so a checkout
	// is hidden whole. Beside the tree lie its objects, and around it other
	// studies' trees and the answers to a skill's cases.
	f.Hidden, f.Guarded = slices.Concat(repository, s.hiddenElsewhere()), append(f.Guarded, filepath.Dir(root))
	if cache, err := os.UserCacheDir(); err == nil {
		f.Hidden = append(f.Hidden, filepath.Join(cache, "autoresearch"))
	}
	tools := s.proposerTools(checkouts)
	f.Guarded, f.Hidden = append(f.Guarded, tools...), append(f.Hidden, s.hiddenAmong(append(tools, caches...), checkouts)...)
	return f
}

// runFence confines the harness and the checks.
func (s *session) runFence() *Fence {
	if s.config.Sandbox != "strict" {
		return nil
	}
	root := s.repo.Root
	inTree := func(path string) bool { return proc.Within(path, root) }
	// A run could turn a cache in its tree into a link to anywhere.
	caches := slices.DeleteFunc(s.writableCaches(), inTree)
	f := &Fence{
		Closed: true, Offline: true, Sockets: s.store.ControlDirs(),
		Writable: slices.Concat([]string{root}, caches, worktree.Tree{Root: root, GitDir: s.repo.GitDir}.Linked()),
		Guarded:  slices.DeleteFunc(s.repo.Checkouts(), func(checkout string) bool { return checkout == root }),
	}
	f.Guarded = append(f.Guarded, s.repo.CommonDir, filepath.Join(root, ".git"))
	for _, name := range study.Files() {
		f.Guarded = append(f.Guarded, filepath.Join(s.dir, name))
	}
	for _, name := range study.Scripts(s.config, s.prefix, s.scope.IsScript) {
		f.Guarded = append(f.Guarded, filepath.Join(root, name))
	}
	if proc.Confinement().Name == proc.Landlock { // or no file could be made beside them
		f.Guarded = slices.DeleteFunc(f.Guarded, inTree)
	}
	return f
}

func (s *session) checkouts() []string {
	checkouts := append(s.repo.Checkouts(), s.slotsFolder()...)
	if s.inWorktree() {
		checkouts = append(checkouts, s.journal.Worktree.HomeIn(s.repo.CommonDir))
	}
	slices.Sort(checkouts)
	return slices.Compact(checkouts)
}

// userSettings are the files from which the daemon and its git take commands.
func userSettings() []string {
	home, _ := os.UserHomeDir()
	home = cmp.Or(home, "/")
	config := study.ConfigHome()
	return []string{
		filepath.Join(config, "autoresearch"), filepath.Join(config, "git"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
	}
}

// confinement is what the start screen says of the sandbox.
func (s *session) confinement() (lines []string) {
	var shortfall bool
	describe := func(who, rule string, f Fence, limits ...string) {
		sandbox := proc.Confinement()
		if sandbox.Name == "" {
			lines, shortfall = append(lines, fmt.Sprintf("Warning: this machine has no sandbox, so nothing confines %s.", who)), true
			return
		}
		line := fmt.Sprintf("Sandbox: %s confines %s: %s.", sandbox.Name, who, rule)
		if limits = append(limits, sandbox.Limits(f)...); len(limits) > 0 {
			line += " However, " + strings.Join(limits, "; ") + "."
		}
		lines, shortfall = append(lines, line), sandbox.Fix != ""
	}
	if who, f := s.fencedProposer(); f != nil && !s.purpose.looksBack() {
		rule := "it cannot write to your checkout or git directory"
		if s.scope.Hides() {
			rule, f.Hidden = "it is shut out of your checkout and git directory, since paths are hidden", []string{s.repo.Root}
		}
		describe(who, rule, *f)
	}
	if f := s.runFence(); f != nil {
		describe("runs", "they have no network, and write only to the tree and `caches`", *f, s.runLimits()...)
		lines = append(lines, s.linkedCaches()...)
	}
	if shortfall {
		lines = append(lines, "For a full sandbox: "+proc.Confinement().Fix)
	}
	return lines
}

func (s *session) runLimits() (limits []string) {
	if proc.Confinement().Name == proc.Landlock {
		if proc.Within(s.repo.CommonDir, s.repo.Root) {
			limits = append(limits, "the git directory stays writable, as it lies in the tree (a study with --worktree guards it)")
		}
		limits = append(limits, "the study files and scripts stay writable")
	}
	if s.config.Harness == study.SkillHarness {
		limits = append(limits, study.SkillHarness+" and the commands that it asks are not confined")
	}
	return limits
}
