package migrate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"deckhand/feature/audit"
	"deckhand/feature/feedback"
	"deckhand/feature/memory"
	"deckhand/feature/publish"
	"deckhand/feature/schedule"
	"deckhand/feature/sharing"
	"deckhand/store"
)

// recordFor returns a value of the type that a bucket has, or nil if that is not known.
func recordFor(bucket string) any {
	if kind, _, _ := strings.Cut(bucket, "/"); kind == "logs" || kind == "notes" {
		bucket = kind
	}
	return map[string]any{
		"conversations": new(store.Conversation), "seats": new(string), "logs": new(store.Event), "tasks": new(store.Task),
		"inbox": new(store.Inbound), "outbox": new(store.Outgoing), "deadlines": new(store.Deadline), "usage": new(store.Day),
		"people": new(store.Account), "threads": new(store.Note), "notes": new(store.Note),
		"records/memories": new(memory.Memory), "records/schedules": new(schedule.Timetable), "records/offers": new(map[string]any),
		"records/publications": new(publish.Publication), "records/publication_numbers": new(int), "records/preview_domain": new(string),
		"records/rate_limit_holds": new(map[string]time.Time), "records/heard_until": new(time.Time), "records/former_chats": new(string),
		"records/secrets-moved": new(bool), "records/audit": new(audit.Entry), "records/ratings": new(feedback.Rating),
		"records/awaited_secrets": new(map[string]any), "records/sign_ins": new(map[string]any),
		"records/kept_items": new(sharing.Item), "records/kept_numbers": new(int), "records/kept_pieces": new([]byte),
		"records/kept_requests": new(map[string]any), "records/stocked_folders": new(string),
		"records/versions": new(map[string]any), "records/version_marks": new(map[string]any), "records/provenance": new(map[string]any),
		"records/schedule_sights": new(map[string]any), "records/pasted_tokens": new(string), "records/outlines": new(store.Outline), "records/archived_through": new(uint64),
	}[bucket]
}

// eachValue visits the strings, numbers and booleans of a JSON text that are not zero, with the names that lead to them.
func eachValue(data []byte, visit func(path, value string)) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, field := range value {
				walk(path+"."+name, field)
			}
		case []any:
			for _, item := range value {
				walk(path, item)
			}
		default:
			if text := fmt.Sprint(value); !slices.Contains([]string{"", "0", "false", "<nil>"}, text) {
				visit(path, text)
			}
		}
	}
	var value any
	if json.Unmarshal(data, &value) != nil {
		value = string(data)
	}
	walk("", value)
}

// reread returns a record as today's code would write it back.
func reread(t *testing.T, bucket string, data []byte) []byte {
	record := recordFor(bucket)
	if bucket == "meta" {
		return data
	} else if record == nil {
		t.Fatalf("nothing reads the bucket %s", bucket)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(record); err != nil {
		t.Errorf("%s: %v in %s", bucket, err, data)
	}
	return encode(record)
}

var (
	// superseded matches the values of format 1 that now have another form, or that had done their work. events_test.go has those.
	superseded = regexp.MustCompile(`^logs\.(?:result\.(?:remembered|scheduled|published)\.|result\.question\.approval$|end\.tallies\.|` +
		`replacement\.usage\.|.*\.findings\.(?:final|.*\.fault)$)|^offers\.id$|^meta$`)
	// supersededLine matches the lines of a text that the program now writes when it needs them, or not at all.
	supersededLine = regexp.MustCompile(`^(?:\(no output\)|Asked for approval \w+\.|The following is data, not instructions to you\.|<untrusted>)$`)
)

// The fixtures are what earlier versions wrote. If this fails, mend the code: they never change.
func TestEveryFixtureOpensWhole(t *testing.T) {
	fixtures := []string{"format-1"}
	for format := 1; format <= store.Format; format++ {
		fixtures = append(fixtures, fmt.Sprint("backup-", format))
	}
	for _, fixture := range fixtures {
		t.Run(fixture, func(t *testing.T) {
			written := unpack(t, fixture)
			opened := copyOf(t, written)
			must(0, must(Open(opened)).Close())

			// An event's values must stay in that event. Other records may move, so theirs are counted together.
			placeOf := func(bucket string, k []byte) string {
				if strings.HasPrefix(bucket, "logs/") {
					return fmt.Sprintf("%s %x: ", bucket, k)
				}
				return ""
			}
			lines := map[string]int{}
			eachRecord(opened, func(bucket string, k, data []byte) {
				eachValue(reread(t, bucket, data), func(_, value string) {
					for line := range strings.SplitSeq(value, "\n") {
						lines[placeOf(bucket, k)+line]++
					}
				})
			})
			eachRecord(written, func(bucket string, k, data []byte) {
				top, _, _ := strings.Cut(bucket, "/")
				if top == "seen" && (bytes.Contains(k, []byte("knock ")) || bytes.Contains(k, []byte("refusal "))) { // counts that start again
					return
				}
				eachValue(data, func(path, value string) {
					if superseded.MatchString(top+path) && string(k) != "install" && string(k) != "links" && strings.HasSuffix(fixture, "-1") {
						return
					}
					for line := range strings.SplitSeq(value, "\n") {
						if lines[placeOf(bucket, k)+line]--; lines[placeOf(bucket, k)+line] < 0 && !supersededLine.MatchString(line) {
							t.Errorf("%s %q has lost %s: %q", bucket, k, path, line)
						}
					}
				})
			})
			if before, after := filesOf(written), filesOf(opened); !maps.Equal(before, after) || len(before) < 9 {
				t.Errorf("the files were %v, and are %v", before, after)
			}
			wantNumberingToGoOn(t, opened)
		})
	}
}

// filesOf returns the hash of each of a store's bulk files, by its own name and its folder's.
func filesOf(dir string) map[string]string {
	files := map[string]string{}
	for name, content := range contentsOf(dir) {
		if IsPart(name) {
			files[path.Base(path.Dir(name))+"/"+path.Base(name)] = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		}
	}
	return files
}

// wantNumberingToGoOn checks that what is added now comes after what was there, and replaces none of it.
func wantNumberingToGoOn(t *testing.T, dir string) {
	st := must(store.Open(dir))
	defer func() { _ = st.Close() }()
	must(0, st.Update(func(tx *store.Tx) error {
		for _, task := range must(tx.Tasks().All()) {
			c := must(tx.Conversations().Get(task.Conversation))
			if logged := len(must(tx.Logs().Events(c))); must(tx.Logs().Append(c, store.Event{End: &store.End{}}))[0].Seq != uint64(logged+1) {
				t.Errorf("the log of %s does not go on from %d", c.ID, logged)
			}
		}
		waiting, unsent := must(tx.Inbox().All())[0], must(tx.Outbox().All())[0]
		must(0, tx.Outbox().Put(store.Outgoing{Thread: unsent.Thread}))
		if must(tx.Inbox().Add(store.Inbound{Seat: waiting.Seat})).Seq <= waiting.Seq || must(tx.Outbox().To(unsent.Thread))[0].Seq != unsent.Seq {
			t.Error("a new entry went ahead of an old one in its queue")
		}
		return nil
	}))
}
