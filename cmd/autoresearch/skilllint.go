package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"autoresearch/internal/skill"
	"autoresearch/internal/skill/cases"
)

func newSkillLint(dir *string) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check skills against the Agent Skills rules, and read their cases",
		Long: `Check skills against the Agent Skills rules, and read their cases.

PATH is a skill's folder, file or name, a folder of skills, or a project, by default
this one. No model is asked. It exits 1 if a rule is broken or a case cannot be read.`,
		Example: "  autoresearch skill lint .claude/skills",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{"."}
			}
			paths, err := skill.FindAll(*dir, args)
			if err != nil {
				return err
			}
			var reports []cases.Lint
			broken := 0
			for _, path := range paths {
				report := cases.LintFile(path)
				if reports = append(reports, report); len(report.Errors) > 0 {
					broken++
				}
				if !asJSON {
					report.Write(os.Stdout)
				}
			}
			if asJSON {
				err = printerFor(os.Stdout).JSON(reports)
			}
			if broken > 0 {
				err = errors.Join(err, fmt.Errorf("errors in %d of %d skills", broken, len(paths)))
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
