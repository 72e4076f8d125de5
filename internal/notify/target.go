package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"autoresearch/gitops"
	"autoresearch/internal/capture"
	"autoresearch/internal/proc"
	"autoresearch/internal/study"
	"autoresearch/internal/textfile"
)

const (
	attempts     = 3
	requestLimit = 10 * time.Second
	// mostRetryAfter is the longest pause, in seconds, that a server may ask for.
	mostRetryAfter = 10
)

// A target is a webhook or a command.
type target struct {
	// name leaves out what is secret in an address.
	name            string
	address, format string
	command         string
	timeout         time.Duration
}

func targetsOf(config study.Config) []target {
	var targets []target
	for i, address := range config.NotifyURLs {
		parsed, err := url.Parse(address)
		if err != nil || slices.Contains(config.NotifyURLs[:i], address) {
			continue // the config has refused the former
		}
		name := "the webhook at " + parsed.Host
		if len(config.NotifyURLs) > 1 {
			name = fmt.Sprintf("webhook %d, at %s", i+1, parsed.Host)
		}
		targets = append(targets, target{name: name, address: address, format: formatOf(parsed, config.NotifyFormat)})
	}
	if config.NotifyCommand != "" {
		targets = append(targets, target{name: "notify_command", command: config.NotifyCommand, timeout: config.HookTimeout})
	}
	return targets
}

func (n *notifier) deliver(ctx context.Context, t target, m message, dir string) error {
	if t.command != "" {
		return t.run(ctx, m, dir)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = n.pause, 3
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, t.post(ctx, m) },
		backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts))
	return err
}

// post puts neither the address nor the response, which may repeat it, in its error.
func (t target) post(ctx context.Context, m message) error {
	body, header, err := m.encode(t.format)
	if err != nil {
		return backoff.Permanent(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.address, bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(errors.New("its address is not valid; correct notify_url"))
	}
	request.Header, request.Close = header, true
	// Go's client would follow most redirects with a GET, and drop the message.
	client := http.Client{Timeout: requestLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		if withAddress, is := errors.AsType[*url.Error](err); is {
			err = withAddress.Err
		}
		// What is quoted came from the server.
		cause, _, _ := strings.Cut(err.Error(), ` "`)
		return errors.New(cause)
	}
	defer response.Body.Close()
	code := response.StatusCode
	refusal := fmt.Errorf("it answered %d %s", code, http.StatusText(code))
	switch seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")); {
	case code/100 == 2:
		return nil
	case code < 500 && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout:
		return backoff.Permanent(fmt.Errorf("%w; check notify_url and notify_format", refusal))
	case seconds > 0:
		return fmt.Errorf("%w (%w)", refusal, backoff.RetryAfter(min(seconds, mostRetryAfter)))
	}
	return refusal
}

// run tries once, since a command that fails may have done its work.
func (t target) run(ctx context.Context, m message, dir string) error {
	input, err := json.Marshal(m)
	if err != nil {
		return err
	}
	env := capture.WithoutModelKeys(gitops.Environ())
	output := capture.New(0, 4<<10, capture.Secrets(gitops.Environ()))
	result, err := proc.Run(ctx, proc.Command{
		Shell: t.command, Dir: dir, Env: append(env, "AUTORESEARCH_EVENT="+string(m.Event), "AUTORESEARCH_TEXT="+m.Text),
		Stdin: bytes.NewReader(append(input, '\n')), Stdout: output, Stderr: output, Timeout: t.timeout,
	})
	switch {
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("it took more than %s; allow more with hook_timeout", study.FormatSeconds(t.timeout.Seconds()))
	case result.Code != 0:
		said := textfile.Line(capture.Tail(output.String(), 1, 300), 300)
		return errors.New(strings.TrimSuffix(fmt.Sprintf("it exited %d: %s", result.Code, said), ": "))
	}
	return nil
}
