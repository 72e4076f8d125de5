package llm

import (
	"errors"
	"net/http"
	"regexp"
	"slices"

	openai "github.com/sashabaranov/go-openai"
)

// dialect is the set of departures from a plain chat request that an endpoint
// needs. No API lists them, so they are learned from refusals.
type dialect uint32

const (
	viaResponses dialect = 1 << iota
	noTools
	noSystemRole
	noEncryptedReasoning
	noSchema
	noCacheHints
)

func (d dialect) has(part dialect) bool { return d&part != 0 }

// translate removes from req what the endpoint refuses.
func (d dialect) translate(req Request) Request {
	if d.has(noTools) && len(req.Tools) > 0 {
		req.Tools = nil
		if req.SystemWithoutTools != "" {
			req.System = req.SystemWithoutTools
		}
	}
	if d.has(noSchema) {
		req.Schema = ""
	}
	if d.has(noCacheHints) {
		req.Stable = 0
	}
	if d.has(noSystemRole) && req.System != "" && len(req.Messages) > 0 {
		req.Messages = slices.Clone(req.Messages)
		req.Messages[0].Text = req.System + "\n\n" + req.Messages[0].Text
		if req.Stable > 0 {
			req.Stable += len(req.System + "\n\n")
		}
		req.System = ""
	}
	return req
}

var (
	saysResponses   = regexp.MustCompile(`(?i)(use|only|requires?|try)\b.{0,40}(v1/responses|responses (api|endpoint))|not a chat model`)
	saysTools       = regexp.MustCompile(`(?i)\btools?\b|tool[_-](choice|call)|function[ _]call`)
	saysUnsupported = regexp.MustCompile(`(?i)support|not (allowed|permitted|enabled|available|implemented)|requires|unrecognized|unknown|unexpected|disabled`)
	saysSystemRole  = regexp.MustCompile(`(?i)system (role|message|prompt)|developer instruction|'system'`)
	saysSchema      = regexp.MustCompile(`(?i)format|schema|grammar|json`)
	saysEncrypted   = regexp.MustCompile(`(?i)encrypted[ _]content|\binclude\b`)
)

func (f *failure) needsResponses() bool {
	return errors.Is(f.err, openai.ErrReasoningToolsRequireResponses) ||
		errors.Is(f.err, openai.ErrChatCompletionInvalidModel) ||
		(f.refusal() && saysResponses.MatchString(f.text))
}

// refusal reports whether the status can mean that the request itself is
// unacceptable. Local servers say that with a 500 too.
func (f *failure) refusal() bool {
	switch f.status {
	case http.StatusOK, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity,
		http.StatusInternalServerError, http.StatusNotImplemented:
		return f.explained
	}
	return false
}

// adaptation returns a part of the dialect, not yet spoken, that may cure f.
func (c *Client) adaptation(f *failure, req Request, spoken dialect) dialect {
	if f.needsResponses() {
		if c.opts.API == Chat {
			return 0
		}
		return viaResponses &^ spoken
	}
	if !f.refusal() || f.overflow() {
		return 0
	}
	unsupported := saysUnsupported.MatchString(f.text)
	// Once the model has called a tool, the complaint is about something else.
	called := slices.ContainsFunc(req.Messages, func(m Message) bool { return len(m.Calls) > 0 })
	key, mark := c.cacheHints(req)
	for _, rule := range []struct {
		change  dialect
		applies bool
	}{
		{noEncryptedReasoning, spoken.has(viaResponses) && unsupported && saysEncrypted.MatchString(f.text)},
		{noSystemRole, req.System != "" && unsupported && saysSystemRole.MatchString(f.text)},
		{noTools, len(req.Tools) > 0 && !called && unsupported && !f.garbledCall() && saysTools.MatchString(f.text)},
		{noSchema, req.Schema != "" && (f.status == http.StatusBadRequest || saysSchema.MatchString(f.text))},
		{noCacheHints, key+mark != "" && f.status == http.StatusBadRequest && !f.garbledCall()},
	} {
		if rule.applies && !spoken.has(rule.change) {
			return rule.change
		}
	}
	return 0
}
