package ray

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"autoresearch/internal/capture"
	"autoresearch/internal/executor/cluster"
	"autoresearch/internal/study"
)

const (
	tokenVariable = "RAY_AUTH_TOKEN"
	// callTime bounds a call, and transferTime one that carries a package or a log.
	callTime, transferTime = time.Minute, 10 * time.Minute
)

// client speaks to a Ray dashboard.
type client struct {
	address, token string
	http           *http.Client
}

// newClient takes the variables of Ray's own CLI where the config has no address.
func newClient(address string) (client, error) {
	for _, name := range []string{"RAY_API_SERVER_ADDRESS", "RAY_ADDRESS"} {
		if value := os.Getenv(name); address == "" && value != "" {
			var err error
			if address, err = study.RayAddress(value); err != nil {
				return client{}, study.Refuse("%s: %v, there or in ray_address", name, err)
			}
		}
	}
	return client{
		address: cmp.Or(address, "http://127.0.0.1:8265"), token: strings.TrimSpace(os.Getenv(tokenVariable)),
		// A redirect would turn a submission into a GET, or lead to a login page.
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, nil
}

// refusal is an answer other than 200.
type refusal struct {
	address string
	code    int
	text    string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("Ray at %s answered %d: %s", r.address, r.code, r.text)
}

// answered returns the status code in an error, or 0.
func answered(err error) int {
	if r, is := errors.AsType[*refusal](err); is {
		return r.code
	}
	return 0
}

// call sends a request with a JSON body, if there is one, and decodes any reply.
func (c client) call(ctx context.Context, method, path string, body, reply any) error {
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // none has anything that could fail
	}
	return c.send(ctx, callTime, method, path, content, reply)
}

func (c client) send(ctx context.Context, limit time.Duration, method, path string, content []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.address+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		if cause, is := errors.AsType[*url.Error](err); is {
			err = cause.Err
		}
		return cluster.Outage(fmt.Errorf("cannot reach Ray at %s: %w", c.address, err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return c.failure(response)
	}
	if reply == nil {
		return nil
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, response.Body, 2*cluster.MostLogBytes)).Decode(reply); err != nil {
		if long, is := errors.AsType[*http.MaxBytesError](err); is {
			err = fmt.Errorf("the answer has over %d MiB", long.Limit>>20)
		}
		return cluster.Outage(fmt.Errorf("%s did not answer as Ray's dashboard does: %w", c.address, err))
	}
	return nil
}

func (c client) failure(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the code says enough
	// The text is a traceback, whose last line names the cause.
	cause := capture.Tail(strings.TrimSpace(capture.Mask(string(text), []string{c.token})), 1, 500)
	switch code := response.StatusCode; {
	case code != http.StatusUnauthorized && code != http.StatusForbidden:
		err := &refusal{c.address, code, cmp.Or(response.Header.Get("Location"), cause, http.StatusText(code))}
		if code == http.StatusBadRequest || code == http.StatusRequestEntityTooLarge {
			return err
		}
		return cluster.Outage(err) // a proxy may answer anything while the head is away
	case c.token == "":
		return study.Refuse("Ray at %s wants a token; put what `ray get-auth-token` prints on the head into %s", c.address, tokenVariable)
	}
	return study.Refuse("Ray at %s does not accept the token in %s; put there what `ray get-auth-token` prints on the head, or unset it if the cluster has no tokens",
		c.address, tokenVariable)
}
