package control

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"autoresearch/internal/activity"
	"autoresearch/loop"
)

func listen(t *testing.T, store string) *Server {
	t.Helper()
	server, err := Listen(store, new(activity.Board), func() { t.Error("the daemon was aborted") })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// obey stands in for a loop that repeats each order, and refuses to resume.
func obey(s *Server) {
	go func() {
		for {
			select {
			case order := <-s.Orders():
				if order.Kind == loop.Resume {
					order.Done("", errors.New("it is not paused"))
				} else {
					order.Done(string(order.Kind)+" "+order.Text, nil)
				}
			case <-s.open.Done():
				return
			}
		}
	}()
}

var errAbsent = errors.New("absent")

func give(o instruction) (reply string, err error) {
	o.OnReply = func(text string) { reply = text }
	err = o.deliver(func() error { return errAbsent })
	return reply, err
}

func mustHear(t *testing.T, store, text string) {
	t.Helper()
	if reply, err := give(instruction{Store: store, Kind: loop.Say, Text: text}); err != nil || reply != "say "+text {
		t.Fatalf("got %.80q, %v", reply, err)
	}
}

func TestSocketIsPrivateWhereverTheStoreLies(t *testing.T) {
	places := map[string]func(store string) error{
		"short":                    func(string) error { return nil },
		strings.Repeat("long", 60): func(string) error { return nil },
		// A name that is taken fails the bind, as a file system without sockets does.
		"unfit": func(store string) error { return os.MkdirAll(filepath.Join(store, homeName, socketName, "x"), 0o700) },
	}
	for name, prepare := range places {
		for _, umask := range []int{0, 0o277} {
			t.Run(fmt.Sprintf("%.5s,%o", name, umask), func(t *testing.T) {
				store := filepath.Join(t.TempDir(), name)
				if err := errors.Join(os.Mkdir(store, 0o755), prepare(store)); err != nil {
					t.Fatal(err)
				}
				t.Setenv("TMPDIR", store)
				defer syscall.Umask(syscall.Umask(umask))
				killed, err := bind(store)
				if err != nil {
					t.Fatal(err)
				}
				stale := homeOf(store)
				killed.Close()
				if _, err := give(instruction{Store: store, Kind: loop.Pause}); !errors.Is(err, errAbsent) {
					t.Fatalf("a stale socket gave %v", err)
				}

				server := listen(t, store)
				obey(server)
				mustHear(t, store, "hello")
				home := homeOf(store)
				if inStore := home == filepath.Join(store, homeName); inStore == (name == "unfit") {
					t.Errorf("the socket is in %s", home)
				}
				for path, want := range map[string]fs.FileMode{home: fs.ModeDir | 0o700, filepath.Join(home, socketName): fs.ModeSocket | 0o600} {
					if info, err := os.Lstat(path); err != nil || info.Mode()&^fs.ModeSetgid != want {
						t.Errorf("%s is %v (%v), want %v", path, info, err, want)
					}
				}
				server.Close()
				for _, path := range []string{stale, home, filepath.Join(store, pointerName)} {
					if _, err := os.Lstat(path); err == nil {
						t.Errorf("%s is left", path)
					}
				}
			})
		}
	}
}

func TestClientAvoidsADirectoryThatOthersCanWriteTo(t *testing.T) {
	store := t.TempDir()
	obey(listen(t, store))
	if err := os.Chmod(homeOf(store), 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := give(instruction{Store: store, Kind: loop.Pause}); err == nil || !strings.Contains(err.Error(), "0700") {
		t.Fatalf("got %v", err)
	}
}

func TestRefusalAndLongestMessage(t *testing.T) {
	store := t.TempDir()
	obey(listen(t, store))
	if _, err := give(instruction{Store: store, Kind: loop.Resume}); err == nil || err.Error() != "it is not paused" {
		t.Errorf("got %v", err)
	}
	mustHear(t, store, strings.Repeat("<", mostText))
}

func connect(t *testing.T, store string) (*net.UnixConn, func(into any) error) {
	t.Helper()
	conn, err := dial(store)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	from := lines(conn)
	var hello greeting
	if err := readLine(from, &hello); err != nil || hello.PID != os.Getpid() {
		t.Fatalf("the greeting is %+v, %v", hello, err)
	}
	return conn, func(into any) error { return readLine(from, into) }
}

func TestBadAndSilentClientsHarmNobody(t *testing.T) {
	store := t.TempDir()
	server := listen(t, store)
	obey(server)
	_, silent := connect(t, store)
	for _, line := range []string{
		"hello\n", `{"order":"watch"}` + "\n", strings.Repeat("x", mostLine),
		`{"order":"say","text":"` + strings.Repeat("x", mostText+1) + "\"}\n",
	} {
		conn, read := connect(t, store)
		var answer response
		if _, err := conn.Write([]byte(line)); err != nil || read(&answer) != nil || answer.Code != codeInvalid {
			t.Errorf("%.30q gave %+v, %v", line, answer, err)
		}
	}
	mustHear(t, store, "still there")
	server.Close()
	var answer response
	if err := silent(&answer); err != nil || answer.Code == "" {
		t.Errorf("the silent client got %+v, %v", answer, err)
	}
}

func TestOrderThatTimesOutIsDroppedAndStopNowAborts(t *testing.T) {
	store := t.TempDir()
	var aborted atomic.Bool
	server, err := Listen(store, new(activity.Board), func() { aborted.Store(true) })
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if _, err := give(instruction{Store: store, Kind: loop.Pause, Patience: time.Millisecond}); !errors.Is(err, errBusy) || aborted.Load() {
		t.Fatalf("got %v", err)
	}
	if _, err := give(instruction{Store: store, Kind: loop.StopNow, Patience: time.Millisecond}); err != nil || !aborted.Load() {
		t.Fatalf("the daemon was not aborted: %v", err)
	}
	if order := <-server.Orders(); order.Kind != loop.StopNow {
		t.Errorf("%s is still on offer", order.Kind)
	}
}

func TestWaitLastsUntilTheDaemonEnds(t *testing.T) {
	store := t.TempDir()
	server := listen(t, store)
	obey(server)
	var closed atomic.Bool
	order := instruction{Store: store, Kind: loop.Stop, Wait: true, OnReply: func(string) {
		go func() {
			_, _ = give(instruction{Store: store, Kind: loop.Pause})
			closed.Store(true)
			server.Close()
		}()
	}}
	if err := order.deliver(func() error { return errAbsent }); err != nil || !closed.Load() {
		t.Fatalf("it returned early, with %v", err)
	}
}

// A daemon that ends just after its greeting answers before it has read the order.
func TestARefusalThatComesWithTheGreetingIsRead(t *testing.T) {
	store := t.TempDir()
	listener, err := bind(store)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = fmt.Fprintf(conn, "{\"version\":%d}\n{\"code\":%q}\n", version, codeEnding)
		_, _ = conn.Read(make([]byte, 1)) // the rest of the order stays unread
	}()
	if _, err := give(instruction{Store: store, Kind: loop.Say, Text: "hello"}); !errors.Is(err, errAbsent) {
		t.Fatalf("the order was not given another way: %v", err)
	}
}

// Daemons come and go while messages are given, and whoever has the lock records them.
func TestNoMessageIsLostOrDoubled(t *testing.T) {
	store := t.TempDir()
	var lock sync.Mutex
	heard := map[string]int{}
	done := make(chan struct{})
	var daemons, clients sync.WaitGroup
	daemons.Go(func() {
		for lives := true; lives; {
			lock.Lock()
			server := listen(t, store)
			select {
			case order := <-server.Orders():
				heard[order.Text]++
				order.Done("heard", nil)
			case <-done:
				lives = false
			}
			server.Close()
			lock.Unlock()
		}
	})
	const messages = 20
	for i := range messages {
		clients.Go(func() {
			order := instruction{Store: store, Kind: loop.Say, Text: fmt.Sprint(i), Patience: 5 * time.Minute, OnReply: func(string) {}}
			if err := order.deliver(func() error {
				if !lock.TryLock() {
					return errNoDaemon
				}
				defer lock.Unlock()
				heard[order.Text]++
				return nil
			}); err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
	close(done)
	daemons.Wait()
	for i := range messages {
		if n := heard[fmt.Sprint(i)]; n != 1 {
			t.Errorf("message %d was heard %d times", i, n)
		}
	}
}

func TestNoDescriptorLeaks(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a finalizer would hide a leak
	store := t.TempDir()
	afterADaemon := func() int {
		server := listen(t, store)
		obey(server)
		for range 2 * mostClients {
			mustHear(t, store, "x")
		}
		server.Close()
		open, err := os.ReadDir("/dev/fd")
		if err != nil {
			t.Fatal(err)
		}
		return len(open)
	}
	if first, second := afterADaemon(), afterADaemon(); second > first {
		t.Errorf("%d descriptors were open, and then %d", first, second)
	}
}

func TestAGlanceNeedsNoLoop(t *testing.T) {
	store := t.TempDir()
	if _, err := Glance(store); !errors.Is(err, errNoDaemon) {
		t.Fatalf("without a daemon: %v", err)
	}
	board := listen(t, store).board
	// A full board, of the byte that JSON makes longest.
	output := strings.Repeat("\x1b", 16<<10)
	for draft := range 300 {
		board.Post(output)
		board.Begin("draft", draft, func() string { return output })()
		board.Begin("run", draft, func() string { return output })
	}
	got, err := Glance(store)
	if err != nil || !reflect.DeepEqual(got, board.Glance()) {
		t.Errorf("got %d steps and %d notices, %v", len(got.Steps), len(got.Notices), err)
	}
}
