package control

import (
	"bufio"
	"strings"
	"testing"
)

func FuzzALineOnTheSocket(f *testing.F) {
	f.Add(`{"order": "say", "text": "try a cache", "timeout": 1e300, "wait": true}` + "\n")
	f.Add(`{"code": "busy", "error": "later", "activity": {}}` + "\n")
	f.Fuzz(func(t *testing.T, line string) {
		read := func(into any) bool {
			return readLine(bufio.NewReaderSize(strings.NewReader(line), mostLine), into) == nil
		}
		var req request
		if read(&req) && req.check() == nil {
			if !strings.Contains(line, "\n") || len(req.Text) > mostText || req.patience() < 0 || req.patience() > mostPatience {
				t.Errorf("took %+v, for %v", req, req.patience())
			}
		}
		var answer response
		if read(&answer) && (answer.err() == nil) != (answer.Code == "") {
			t.Errorf("%+v has the error %v", answer, answer.err())
		}
	})
}
