package store

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"
)

// firstBuckets is how many the first format has.
const firstBuckets = 18

// recordFor returns a value of the type that a bucket has at a key, or nil if that is not known.
func recordFor(bucket string, k []byte) any {
	if parts := keyParts(k); bucket == "delivery" && len(parts) > 0 {
		bucket += " " + parts[0]
	}
	return map[string]any{
		"conversations": new(Conversation), "seats": new(string), "logs": new(Event), "tasks": new(Task), "inbox": new(Inbound),
		"seen": new(time.Time), "outbox": new(Outgoing), "deadlines": new(Deadline), "usage": new(Day), "people": new(Account),
		"memory": new(Memory), "schedules": new(Timetable), "offers": new(Offer), "published": new(Publication), "publishers": new(int),
		"threads": new(threadNote), "delivery holds": new(map[string]time.Time), "delivery heard": new(time.Time),
		"delivery former": new(string), "delivery alerted": new(time.Time),
	}[bucket]
}

// lost names the first thing in the old JSON that the new lacks or has changed. The new may have more fields.
func lost(path string, old, now any) string {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			if what := lost(path+"."+name, value, fields[name]); what != "" {
				return what
			}
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(old) {
			return path
		}
		for i, value := range old {
			if what := lost(fmt.Sprint(path, ".", i), value, items[i]); what != "" {
				return what
			}
		}
	default:
		if old != now {
			return path
		}
	}
	return ""
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	return decoder.Decode(into)
}

func roundTrip(data []byte, record any) error {
	var old, now any
	if err := decodeStrictly(data, record); err != nil {
		return err
	}
	must(0, decodeStrictly(data, &old))
	must(0, decodeStrictly(must(json.Marshal(record)), &now))
	if what := lost("record", old, now); what != "" {
		return fmt.Errorf("%s is lost when it is encoded again", what)
	}
	return nil
}

// eachRecord gives the name of the top bucket, even for a record of one within it.
func eachRecord(db *bolt.DB, visit func(bucket string, k, data []byte)) {
	var walk func(name []byte, bucket *bolt.Bucket) error
	walk = func(name []byte, bucket *bolt.Bucket) error {
		return bucket.ForEach(func(k, data []byte) error {
			if data == nil {
				return walk(name, bucket.Bucket(k))
			}
			visit(string(name), k, data)
			return nil
		})
	}
	must(0, db.View(func(tx *bolt.Tx) error { return tx.ForEach(walk) }))
}

func countRecords(db *bolt.DB) map[string]int {
	counts := map[string]int{}
	eachRecord(db, func(bucket string, _, _ []byte) { counts[bucket]++ })
	return counts
}

// The fixtures are data folders that earlier versions wrote. If this fails, mend the code: they never change.
func TestEveryFixtureOpensWhole(t *testing.T) {
	for format := 1; format <= Format; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			dir := t.TempDir()
			if output, err := exec.Command("tar", "-xzf", fmt.Sprintf("testdata/format-%d.tar.gz", format), "-C", dir).CombinedOutput(); err != nil {
				t.Fatalf("each format needs a fixture, as docs/testing.md describes: %s", output)
			}
			raw := must(bolt.Open(filepath.Join(dir, Database), 0o600, &bolt.Options{ReadOnly: true}))
			written := countRecords(raw)
			must(0, raw.Close())

			s := open(t, dir)
			opened := countRecords(s.db)
			for bucket, count := range written {
				if opened[bucket] < count {
					t.Errorf("%s had %d records, and has %d", bucket, count, opened[bucket])
				}
			}
			if len(written) < firstBuckets {
				t.Errorf("only these buckets have records: %v", slices.Sorted(maps.Keys(written)))
			}
			eachRecord(s.db, func(bucket string, k, data []byte) {
				if record := recordFor(bucket, k); record == nil && bucket != string(metaBucket) {
					t.Errorf("nothing reads %s %q", bucket, k)
				} else if record != nil {
					if err := roundTrip(data, record); err != nil {
						t.Errorf("%s %q: %v", bucket, k, err)
					}
				}
			})
			must(0, s.View(func(tx *Tx) error {
				wantKnownUse(t, s, tx)
				return nil
			}))
		})
	}
}

// wantKnownUse reads what TestWriteAStoreFixture did, by the keys that the program would use.
func wantKnownUse(t *testing.T, s *Store, tx *Tx) {
	accounts := must(tx.Accounts().All())
	person := accounts[slices.IndexFunc(accounts, func(a Account) bool { return a.Name == "ada" })].Person
	schedule := must(tx.Timetable(person)).Schedules[0]
	c := must(tx.Conversations().Current(schedule.Seat))
	content := func(file File) string {
		data := must(os.ReadFile(s.Path(c.ID, file)))
		if fmt.Sprintf("%x", sha256.Sum256(data)) != file.Blob || int64(len(data)) != file.Size {
			t.Errorf("%s is not as it was kept", file.Name)
		}
		return string(data)
	}

	var story []string
	for _, event := range must(tx.Logs().Events(c)) {
		switch {
		case event.Message != nil:
			story = append(story, "> "+event.Message.Text)
			for _, file := range event.Message.Uploads {
				story = append(story, fmt.Sprint(file.Name, ": ", strings.Count(content(file), "\n"), " lines"))
			}
		case event.Reply != nil && len(event.Reply.Calls) > 0:
			story = append(story, event.Reply.Calls[0].Name)
		case event.End != nil:
			story = append(story, fmt.Sprintf("%s: %.17s", event.End.Outcome, event.End.Text))
			for _, file := range event.End.Files {
				story = append(story, fmt.Sprintf("%s: %q", file.Name, content(file)[:4]))
			}
		}
	}
	story = append(story,
		"open: "+must(tx.Logs().Event(c.ID, must(tx.Tasks().Get(c.ID)).Question)).Result.Question.Text,
		"memory: "+must(tx.Memory(person)).Facts[0].Text,
		fmt.Sprint("schedule: ", schedule.Task, " ", schedule.Rule.Every),
		fmt.Sprint("tokens counted: ", must(tx.Spending().Of(person, c.Started)).Input > 0),
		fmt.Sprint("sub-agents logged: ", tx.Logs().Count(c.ID) > tx.Logs().Length(c)),
	)
	for _, out := range must(tx.Outbox().All()) {
		story = append(story, "unsent: "+must(tx.Outbox().To(out.Thread))[0].Markdown)
	}
	for _, in := range must(tx.Inbox().All()) {
		story = append(story, "waiting: "+must(tx.Inbox().At(in.Seat))[0].Text)
	}
	for _, p := range must(scan[Publication](tx.bolt.Bucket(publishedBucket), nil)) { // long expired
		site := must(zip.OpenReader(s.SitePath(p.Conversation, p.Label)))
		story = append(story, fmt.Sprint("published: ", len(site.File), " files"))
		must(0, site.Close())
	}
	if diff := cmp.Diff([]string{
		"> What is the total revenue? Chart it by region.", "sales.csv: 49 lines", "python", "python", "answered: Total revenue is ", `chart.png: "\x89PNG"`,
		"> note this", "plan", "remember", "answered: Noted.",
		"> plan it", "schedule", "> Approve", "answered: Planned.",
		"> hand on", "delegate", "answered: It is 42.",
		"> survey", "research", "answered: Surveyed.", `research-2.xlsx: "PK\x03\x04"`,
		"> site", "shell", "publish", "> Approve", "answered: Result: Published",
		"> tidy", "ask", "open: Which sheet?",
		"memory: Reports in guilders", "schedule: send the report 2h0m0s", "tokens counted: true", "sub-agents logged: true",
		"unsent: This was never delivered.", "waiting: and then this", "published: 5 files",
	}, story); diff != "" {
		t.Error(diff)
	}
}
