package cases

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"autoresearch/internal/skill"
)

// enough is the fewest cases with which a part can show more than luck: all of
// six must agree before a sign test gives 5% on both sides.
const enough = 6

// Split is [Require] for a study, which needs a case in every part.
func Split(s skill.Skill) (Set, error) {
	set, err := Require(s, All())
	if err != nil {
		return set, err
	}
	for _, part := range allParts() {
		if set.Only(part).Len() == 0 {
			return set, skill.Refuse("the set is too small to decide: of its %d cases, none is left for the %s part. Write about %d, or have more drafted: %s",
				set.Len(), part, enough*len(allParts()), s.Command("init"))
		}
	}
	return set, nil
}

// Shares says how the cases are split.
func (s Set) Shares() string {
	return fmt.Sprintf("Cases: %d for practice, %d for the verdict, %d sealed.", s.Only(Practice).Len(), s.Only(Verdict).Len(), s.Only(Sealed).Len())
}

// Doubts are what a study on this set cannot tell.
func (s Set) Doubts(of skill.Skill) (doubts []string) {
	measured := s.Only(Verdict)
	if fewest := min(measured.Len(), s.Only(Sealed).Len()); fewest < enough {
		doubts = append(doubts, fmt.Sprintf("the set is too small to decide whether a gain holds beyond these cases: a part has %d, and needs %d. Have more drafted: %s",
			fewest, enough, of.Command("init")))
	}
	if len(measured.Triggers) == 0 {
		doubts = append(doubts, "there is no trigger case for the verdict, so the description stays as it is.")
	}
	if len(measured.Tasks) == 0 {
		doubts = append(doubts, "there is no task for the verdict, so the body stays as it is.")
	}
	return doubts
}

// Digest changes with what the cases ask and expect, and not with how they are laid
// out or labelled.
func (s Set) Digest() string {
	triggers, tasks := slices.Clone(s.Triggers), slices.Clone(s.Tasks)
	for i := range triggers {
		triggers[i].Where, triggers[i].ModelLabelled = "", false
	}
	for i := range tasks {
		tasks[i].Where, tasks[i].ModelLabelled = "", false
	}
	text, _ := json.Marshal([]any{triggers, tasks}) // every weight is finite
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
