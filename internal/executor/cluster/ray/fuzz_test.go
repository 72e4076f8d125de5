package ray

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"autoresearch/internal/executor/cluster"
)

// A fixedReply answers every request, without a network.
type fixedReply struct {
	code int
	body string
}

func (r fixedReply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: r.code, Body: io.NopCloser(strings.NewReader(r.body))}, nil
}

func FuzzWhatRayAnswers(f *testing.F) {
	const token = "7f3a9c2e5b8d"
	f.Add(uint8(0), `[{"submission_id": "a", "status": "FAILED", "message": "x\ny", "driver_agent_http_address": "http://node:1"}]`)
	f.Add(uint8(0), `{"logs": "text", "data": {"result": {"result": [{"state": "ALIVE", "resources_total": {"CPU": 4}}]}, "clusterStatus": "Node status"}}`)
	f.Add(uint8(1), "Traceback\nbad token "+token)
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		code := []int{200, 400, 401, 404, 500}[which%5]
		e := &engine{client: client{address: "http://head", token: token, http: &http.Client{Transport: fixedReply{code, body}}}}
		jobs, err := e.List(t.Context())
		if code != 200 && (err == nil || strings.Contains(err.Error(), token)) {
			t.Fatalf("%d gave the error %v", code, err)
		}
		for name, job := range jobs {
			if ending := e.Explain(t.Context(), name, job, ""); job.Phase == cluster.Absent || ending.Words == "" && ending.Cause != cluster.Expired {
				t.Errorf("%+v ends as %+v", job, ending)
			}
		}
		if log, err := e.Log(t.Context(), "a", cluster.Status{Phase: cluster.Ended, Place: "node", State: "SUCCEEDED"}, 2); err != nil && len(log) > 0 {
			t.Errorf("the log %q, with %v", log, err)
		}
		if terms, err := e.Check(t.Context()); (err == nil) != (len(terms) > 0) {
			t.Errorf("the terms %q, with %v", terms, err)
		}
	})
}
