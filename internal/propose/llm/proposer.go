// Package llm is the proposer that asks a language model. The model edits a
// copy in memory, by tools or by SEARCH/REPLACE blocks, and the private tree is
// written only once the whole draft stands.
package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"autoresearch/internal/llm"
	"autoresearch/internal/rota"
	"autoresearch/internal/study"
	"autoresearch/loop"
)

// Proposer implements [loop.Proposer] and [loop.Repairer].
type Proposer struct {
	models  []study.Drafter
	clients []*llm.Client
	rota    *rota.Rota
	// resumed says that the study has been under way, so a model may be down at
	// its start.
	resumed bool
	// priced says that every model has been looked at under the cap.
	priced atomic.Bool
}

// New returns the proposer that asks the config's models, or refuses the study.
func New(setup loop.Setup) (*Proposer, error) {
	c := setup.Config
	p := &Proposer{models: study.Drafters(c), resumed: setup.Spent.InputTokens > 0 && !setup.InitOnly}
	p.rota = rota.New(p.models, c.OutageTimeout)
	going := study.GoingOn(llm.Options{}, setup.Spent)
	var faults []error
	for _, model := range p.models {
		options := study.EndpointFor(c, model.ModelEntry)
		options.Reached, options.Meter = going.Reached, going.Meter
		if err := options.Check(); err != nil && (model.Model == "" || !p.rota.Shared()) {
			return nil, study.Refuse("%v", err)
		} else if err != nil {
			faults = append(faults, fmt.Errorf("model %s: %w", model.Name, err))
		}
		p.clients = append(p.clients, llm.New(options))
	}
	if len(faults) == len(p.models) || len(faults) > 0 && !p.resumed {
		return nil, study.Refuse("%v", errors.Join(faults...))
	}
	return p, nil
}

// IsRemote reports whether every model runs on another machine.
func (p *Proposer) IsRemote() bool {
	return !slices.ContainsFunc(p.clients, func(c *llm.Client) bool { return !c.IsRemote() })
}

// Payment implements [loop.Payer].
func (p *Proposer) Payment() string {
	if !p.rota.Shared() {
		return "The proposer is " + p.clients[0].Payment() + "."
	}
	return p.rota.Payment(func(i int) string { return p.clients[i].Payment() })
}

// Meter is for whoever else draws on the proposer's allowance.
func (p *Proposer) Meter() *llm.Meter { return p.clients[0].Meter() }

// Propose asks a model for one change.
func (p *Proposer) Propose(ctx context.Context, req loop.Request) (loop.Draft, error) {
	return p.draft(ctx, req, false)
}

// Repair asks a model to mend the candidate in the tree.
func (p *Proposer) Repair(ctx context.Context, req loop.Request) (loop.Draft, error) {
	return p.draft(ctx, req, true)
}

func (p *Proposer) draft(ctx context.Context, req loop.Request, repair bool) (draft loop.Draft, err error) {
	if err := p.checkPrices(ctx, req); err != nil {
		return loop.Draft{}, study.RefuseUnpriced(err)
	}
	shorten := req.Shorten
	err = p.rota.Do(ctx, rota.Task{
		Number: req.Number, History: req.History, Direction: req.Primary.Direction, Repair: repair, Log: req.Log, Wait: req.Wait,
		Try: func(model int, lastResort bool) (err error) {
			c := &conversation{client: p.clients[model], log: req.Log, brief: req.Brief}
			if lastResort {
				c.shorten = shorten
			}
			draft, err = p.converse(ctx, &dialogue{req: req, conversation: c, mayDecline: repair})
			req.Brief, req.Stable, draft.Model = c.brief, min(req.Stable, c.request.Stable), p.models[model].Name
			return err
		},
	})
	return draft, err
}

// converse leaves the tree alone unless the draft stands.
func (p *Proposer) converse(ctx context.Context, d *dialogue) (loop.Draft, error) {
	req, c, task := d.req, d.conversation, proposePrompt
	if d.mayDecline {
		task = repairPrompt
	}
	files, err := openTree(req.Root, req.Dir)
	if err != nil {
		return loop.Draft{}, err
	}
	defer files.close()
	d.stage = newStage(files, req.MayEdit)
	if c.request, err = p.opening(req, task, req.Brief); err != nil {
		return loop.Draft{}, err
	}
	if err := c.client.CheckPrice(ctx, c.request); err != nil {
		return loop.Draft{}, study.RefuseUnpriced(err)
	}

	draft, err := d.run(ctx)
	if err != nil {
		return loop.Draft{}, err
	}
	if draft.Notes = d.notes; draft.Problem != "" {
		c.record("no draft", draft.Problem)
		return draft, nil
	}
	if err := d.stage.write(); err != nil {
		return loop.Draft{}, errors.Join(fmt.Errorf("write the draft into the private tree: %w", err), req.Reset())
	}
	return draft, nil
}
