//go:build fixture

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	bolt "go.etcd.io/bbolt"

	"deckhand/e2e/internal/standin"
	"deckhand/store"
)

// TestWriteAStoreFixture uses the binary until it has every kind of record and of unfinished work, and kills it.
// It keeps a backup of what is left, and beside that what the binary showed.
func TestWriteAStoreFixture(t *testing.T) {
	target := must(filepath.Abs(fmt.Sprint("../store/testdata/backup-", store.Format)))
	if _, err := os.Stat(target + ".tar.gz"); err == nil {
		t.Fatalf("%s.tar.gz exists, and a fixture is never written again", target)
	}
	s := newScene(t)
	s.stalls.Store(true)
	s.start()
	flush(s.people["admin"])
	s.chat.Fail(standin.Posting, 1, standin.RateLimited(1e9))
	seen := s.finishWork(t)
	s.leaveWorkOpen(t)
	s.process.signal(syscall.SIGKILL)

	for name, person := range s.people {
		for _, post := range person.Posts() {
			if len(post.Buttons) > 0 {
				seen.Posts[name] = append(seen.Posts[name], standin.Post{ID: post.ID, Text: post.Text, Buttons: post.Buttons})
			}
		}
	}
	postponeExpiries(filepath.Join(s.dir, "data", store.Database))
	s.backUp(target+".tar.gz", 0)
	s.start()
	seen.Notebook = cellsOfNotebook(s.people["analyst"]) // only now, since the store would keep a copy of it
	must(0, os.WriteFile(target+".json", must(json.MarshalIndent(seen, "", "\t")), 0o600))
}

// finishWork gives the analyst a conversation with every kind of step, which ends in an open question.
func (s *scene) finishWork(t *testing.T) witness {
	analyst := s.people["analyst"]
	analyst.send(sampleTask, sampleCSV())
	analyst.see("Total revenue is " + sampleTotal)
	analyst.send("Reports in guilders", standin.File{Name: "chart.png", Data: analyst.file("chart.png")})
	analyst.see("Noted.")
	for _, exchange := range [][2]string{{"run things", "Ran."}, {"hand on", "It is 42."}, {"survey", "Surveyed."}, {"dig", "Dug."}} {
		sendAndSee(analyst, exchange[0], exchange[1])
	}
	site := must(url.Parse(approveLink(t, analyst, "site")))
	for _, exchange := range [][4]string{{"plan it", "Shall I", "Approve", "Planned."}, {"pay", "Bolt", "Approve", "paid"}, {"shop", "Pay now", "Yes", "Bought."}} {
		analyst.send(exchange[0])
		eventually(t, "the question", func() bool {
			posts := analyst.Posts()
			return len(posts[len(posts)-1].Buttons) == 2 && strings.Contains(posts[len(posts)-1].Text, exchange[1])
		})
		analyst.choose(exchange[2])
		analyst.see(exchange[3])
	}
	sendAndSee(analyst, "tidy", "Which sheet?")

	seen := witness{Posts: map[string][]standin.Post{}, Pages: map[string][]string{}, History: s.historyOf("run things")}
	seen.Site, _, _ = strings.Cut(site.Host, ".")
	for _, post := range analyst.Posts() {
		if link := pageLinkForm.FindString(post.Raw); link != "" {
			seen.Pages[must(url.Parse(link)).Path] = wordsOfPage(t, link)
		}
	}
	return seen
}

func (s *scene) leaveWorkOpen(t *testing.T) {
	for name, words := range map[string]string{"scheduler": "plan it", "publisher": "site", "payer": "pay", "interrupted": "hang", "ringer": "soon"} {
		s.people[name].send(words)
		s.people[name].withButton("Approve")
	}
	s.people["interrupted"].choose("Approve")
	s.ledger.await(t, "hang", 1)
	s.people["ringer"].choose("Approve")
	s.people["shopper"].send("shop")
	s.people["shopper"].withButton("Yes")
	s.people["pricer"].send("survey many")
	s.people["pricer"].withButton("Go on")
	s.people["surveyor"].send("survey some")
	s.people["surveyor"].see("3 of 4 researched")
	s.people["stranger"].send("hello")
	s.people["admin"].withButton("Allow")
	s.people["admin"].send("forget " + s.people["waiter"].user.Person)
	s.people["admin"].withButton("Erase everything")
	s.people["waiter"].send("wait")
	eventually(t, "a worker, a scheduled run and a lead to be at work", func() bool { return s.stalled.Load() == 3 })
	s.chat.WaitAcked(s.people["waiter"].Send("and then this"))

	posted := s.chat.Calls(standin.Posting)
	s.chat.Fail(standin.Posting, 4, standin.ServerError(503))
	s.people["unsent"].send("unsent")
	s.chat.WaitCalls(standin.Posting, posted+2)
}

// postponeExpiries adds a century to links, offers and schedules, which no setting makes last so long.
func postponeExpiries(database string) {
	expiry := regexp.MustCompile(`("(?:until|expires|next)":"2)0(\d\d-)`)
	var walk func(_ []byte, bucket *bolt.Bucket) error
	walk = func(_ []byte, bucket *bolt.Bucket) error {
		changed := map[string][]byte{}
		must(0, bucket.ForEach(func(k, data []byte) error {
			if data == nil {
				return walk(k, bucket.Bucket(k))
			} else if expiry.Match(data) {
				changed[string(k)] = expiry.ReplaceAll(data, []byte("${1}1${2}"))
			}
			return nil
		}))
		for k, data := range changed {
			must(0, bucket.Put([]byte(k), data))
		}
		return nil
	}
	db := must(bolt.Open(database, 0o600, nil))
	must(0, db.Update(func(tx *bolt.Tx) error { return tx.ForEach(walk) }))
	must(0, db.Close())
}
