package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	bolt "go.etcd.io/bbolt"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// smallDisk is a file system of 16 MB that holds a server's data folder.
type smallDisk struct{ dir string }

// onSmallDisk checks the store's every page when the test is over.
func (s *server) onSmallDisk() smallDisk {
	d := smallDisk{s.tb.TempDir()}
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", d.dir).CombinedOutput(); err != nil {
		s.tb.Skipf("this test mounts a tmpfs, which takes root on Linux: %v: %s", err, output)
	}
	s.tb.Cleanup(func() { must(exec.Command("umount", d.dir).Output()) })
	st := must(store.Open(d.dir))
	s.ids = append(s.ids, st.Install())
	must(0, st.Close())
	s.set("DECKHAND_DATA_DIR=" + d.dir)
	s.tb.Cleanup(func() {
		db := must(bolt.Open(filepath.Join(d.dir, "deckhand.db"), 0, &bolt.Options{ReadOnly: true}))
		defer db.Close()
		_ = db.View(func(tx *bolt.Tx) error {
			for err := range tx.Check() {
				s.tb.Errorf("the store is corrupt: %v", err)
			}
			return nil
		})
	})
	return d
}

// fill takes all but spare bytes of what is free.
func (d smallDisk) fill(spare int64) {
	path := filepath.Join(d.dir, "filler")
	if os.WriteFile(path, make([]byte, 17<<20), 0o600) == nil {
		panic("the disk did not fill")
	}
	must(0, os.Truncate(path, must(os.Stat(path)).Size()-spare))
}

func (d smallDisk) free() { must(0, os.Remove(filepath.Join(d.dir, "filler"))) }

func TestOnAFullDiskAMessageIsLeftWithThePlatform(t *testing.T) {
	onPlatforms(t, hello, func(t *testing.T, s *server) {
		disk := s.onSmallDisk()
		ada := s.start().dm("ada")
		disk.fill(0)
		id := ada.Send("hi")
		s.process.waitToLog("disk is full")
		if slack, ok := s.chat.(*standin.Slack); ok {
			wantIn(t, s.process.output(), "unacknowledged")
			disk.free()
			slack.Redeliver(id)
		} else { // only Telegram's own copy can outlive this
			s.process.signal(syscall.SIGKILL)
			disk.free()
			s.start()
		}
		ada.see("Hello")
		flush(ada)
		wantOnce(t, ada.shown(), "Hello")
	})
}

func TestATaskWaitsOutAFullDiskAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	// A shutdown meanwhile costs the one reply that could not be stored.
	for restarts, name := range []string{"running", "restarted"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			filled := make(chan struct{})
			// The call is too large for the store's spare pages.
			s := newServer(t, standin.NewTelegram(t), plays{"go": {
				heldUntil(filled, shell("echo x >> ran; echo ran $(wc -l < ran) time #"+strings.Repeat("x", 100_000))), reports,
			}})
			disk := s.onSmallDisk()
			ada := s.start().dm("ada")
			ada.send("go")
			s.waitForModelCalls(1)
			disk.fill(0)
			close(filled)
			s.process.waitToLog("work waits")
			if restarts > 0 {
				s.process.signal(syscall.SIGTERM).wantExit(0)
			}
			if disk.free(); restarts > 0 {
				s.start()
			}
			ada.see("Result: ran 1 time")
			if wantNotIn(t, s.process.output(), "work failed"); len(s.model.Requests()) != 2+restarts {
				t.Errorf("%d model calls, want %d", len(s.model.Requests()), 2+restarts)
			}
		})
	}
}

func TestAnUploadThatFillsTheDiskWaitsForRoomAndSaysSo(t *testing.T) {
	t.Parallel()
	s := newServer(t, standin.NewTelegram(t), plays{"sum": {shell("sha256sum big.bin"), reports}})
	disk := s.onSmallDisk()
	squeeze := sync.OnceFunc(func() { disk.fill(2 << 20) })
	s.interceptTelegram(func(r *http.Request) {
		if isTelegramDownload(r) {
			squeeze()
		}
	})
	ada, bob := s.start().dm("ada"), s.dm("bob")
	big := standin.File{Name: "big.bin", Data: make([]byte, 5<<20)}
	ada.send("sum", big)
	ada.see("no room for big.bin")
	bob.send("sum", big) // the half that fitted is gone, so others are still heard
	bob.see("no room for big.bin")
	bob.send("stop")
	bob.see("Stopped.")
	disk.free()
	ada.see(fmt.Sprintf("Result: %x", sha256.Sum256(big.Data)))
	if n := s.chat.Calls(standin.Downloading); n != 2 {
		t.Errorf("%d downloads, want the one that did not fit and the one that did", n)
	}
}
