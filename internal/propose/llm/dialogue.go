package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"autoresearch/internal/llm"
	"autoresearch/internal/notes"
	"autoresearch/internal/textfile"
	"autoresearch/loop"
)

// The bounds of one draft.
const (
	maxTurns = 40
	// maxCorrections is how often a whole reply is sent back.
	maxCorrections = 3
	// maxFailedTurns is how many turns may have a failed tool call.
	maxFailedTurns  = 8
	maxCallsPerTurn = 50

	maxDescription = 200
	maxProblem     = 300
)

var (
	errTruncated = errors.New("the reply was cut off before its end; write less, and make a smaller change")
	errNoEdit    = errors.New("the reply has no edit: no SEARCH/REPLACE block and no tool call")
	errNoChange  = errors.New("the edits change nothing")
)

// dialogue decides, turn by turn, whether the model's draft stands.
type dialogue struct {
	req          loop.Request
	conversation *conversation
	stage        *stage
	// mayDecline accepts an answer without an edit, rather than asking again.
	mayDecline bool

	// notes are those of all replies so far.
	notes                    notes.Notes
	corrections, failedTurns int
	// unsettled says that the latest turn to change files did not wholly succeed.
	unsettled bool
}

// run returns a draft that is ready in the stage, or one with a Problem.
func (d *dialogue) run(ctx context.Context) (loop.Draft, error) {
	for turn := 1; turn <= maxTurns; turn++ {
		reply, err := d.conversation.next(ctx)
		if err != nil {
			return loop.Draft{}, err
		}
		var draft *loop.Draft
		if len(reply.Message.Calls) > 0 && !reply.Truncated {
			_, _ = d.read(reply) // Beside calls, only the text's notes count.
			draft = d.takeCalls(ctx, reply.Message, maxTurns-turn)
		} else {
			draft = d.takeText(reply)
		}
		if draft != nil {
			return *draft, ctx.Err()
		}
	}
	return *problem("the model had not submitted after %d turns", maxTurns), nil
}

// takeText handles a reply that is meant to be final. It returns nil if the
// model is to try again.
func (d *dialogue) takeText(reply llm.Reply) *loop.Draft {
	parsed, err := d.read(reply)
	if err == nil {
		err = d.stageBlocks(parsed.blocks)
	}
	noEdit := errors.Is(err, errNoEdit)
	// Ranges that came with an edit that failed do not stand without it.
	sweeps := len(d.stage.changed()) == 0 && (len(parsed.notes.Tune) > 0 || len(d.notes.Tune) > 0 && !d.unsettled)
	switch {
	case err == nil:
		return d.edited(parsed.account)
	case noEdit && (d.mayDecline || sweeps || parsed.declines != ""):
		return d.unedited(parsed.account)
	case d.corrections == maxCorrections:
		return problem("no usable edit in %d replies: %s", maxCorrections+1, firstLine(err.Error()))
	}
	d.corrections++
	d.unsettled = true
	why := correction(err, d.stage.changed())
	// A small model that is shown its own rambling repeats it word for word, and
	// a reply that was cut off may have filled the context.
	if reply.Truncated || noEdit {
		d.conversation.discard(why)
	} else {
		d.conversation.reject(reply.Message, why)
	}
	return nil
}

// read parses a reply's text, and keeps its notes whatever else is wrong with it.
func (d *dialogue) read(reply llm.Reply) (plainReply, error) {
	text := reply.Message.Text
	if reply.Truncated {
		text = text[:strings.LastIndex(text, "\n")+1]
	}
	parsed, err := parseReply(text)
	d.notes = notes.Join(d.notes, parsed.notes)
	if reply.Truncated {
		err = errTruncated
	}
	return parsed, err
}

// stageBlocks stages all of a reply's blocks or none.
func (d *dialogue) stageBlocks(blocks []block) error {
	if len(blocks) == 0 {
		// Models often end a tool loop with a sentence instead of submit.
		if d.unsettled || len(d.stage.changed()) == 0 {
			return errNoEdit
		}
		return nil
	}
	trial := d.stage.clone()
	if err := applyBlocks(trial, blocks, d.req.Files); err != nil {
		return err
	}
	if len(trial.changed()) == 0 {
		return errNoChange
	}
	d.stage = trial
	return nil
}

// takeCalls runs a turn's tool calls. It returns nil unless the draft is over.
func (d *dialogue) takeCalls(ctx context.Context, m llm.Message, turnsLeft int) *loop.Draft {
	d.conversation.add(m)
	var failure error
	editFailed := false
	for i, call := range m.Calls {
		var result string
		var err error
		switch {
		case i >= maxCallsPerTurn:
			err, editFailed = fmt.Errorf("only %d calls are run in one turn", maxCallsPerTurn), true
		case call.Name == "submit":
			var draft *loop.Draft
			if draft, err = d.submit(call, editFailed, i == len(m.Calls)-1); err == nil {
				return draft
			}
		default:
			result, err = runTool(ctx, d.stage, call)
			if !onlyReads(call) {
				editFailed = editFailed || err != nil
				d.unsettled = editFailed
			}
		}
		if err != nil {
			failure, result = cmp.Or(failure, err), "Error: "+err.Error()
		}
		if turnsLeft <= 3 && i == len(m.Calls)-1 {
			result += fmt.Sprintf("\n\nTurns left: %d. Finish your edits and call submit.", turnsLeft)
		}
		d.conversation.answer(call, result)
	}
	if failure != nil {
		if d.failedTurns++; d.failedTurns == maxFailedTurns {
			return problem("tool calls failed in %d turns: %s", maxFailedTurns, firstLine(failure.Error()))
		}
	}
	return nil
}

func (d *dialogue) submit(call llm.Call, editFailed, last bool) (*loop.Draft, error) {
	args, err := parseArguments(call)
	if err != nil {
		return nil, err
	}
	said := submitted(args)
	d.notes = notes.Join(d.notes, said.notes)
	switch {
	case editFailed:
		return nil, errors.New("not submitted, because an edit in this turn failed; mend that, then submit")
	case !last:
		return nil, errors.New("not submitted, because other calls follow; call submit last")
	case len(d.stage.changed()) > 0 && (!d.unsettled || said.declines == ""):
		return d.edited(said), nil
	case d.mayDecline, said.declines != "", len(d.notes.Tune) > 0:
		return d.unedited(said), nil
	}
	return nil, errors.New(`there is nothing to submit, because no file has changed; edit one, or submit "No good idea"`)
}

// edited ends a draft whose edits stand.
func (d *dialogue) edited(said account) *loop.Draft {
	var description string
	description, d.notes = said.ofEdit(d.notes)
	return described(description, "Edit "+strings.Join(d.stage.changed(), ", "))
}

// unedited ends a draft that declines, or only asks for a sweep.
func (d *dialogue) unedited(said account) *loop.Draft {
	d.stage = newStage(d.stage.tree, d.req.MayEdit) // it may hold half an edit
	if d.mayDecline {
		return problem("the model made no edit: %s", cmp.Or(said.description, "it gave no reason"))
	}
	return described(cmp.Or(said.declines, said.description), sweepOf(d.notes.Tune))
}

func described(description, otherwise string) *loop.Draft {
	return &loop.Draft{Description: cmp.Or(textfile.Line(description, maxDescription), textfile.Line(otherwise, maxDescription))}
}

func problem(format string, args ...any) *loop.Draft {
	return &loop.Draft{Problem: textfile.Line(fmt.Sprintf(format, args...), maxProblem)}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
