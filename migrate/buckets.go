package migrate

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"deckhand/store"
)

// record is one of the new database's. Bucket names a bucket, and perhaps one within it.
type record struct {
	bucket     []string
	key, value []byte
}

// A converter returns what becomes of an old record, which is zero if it has no successor.
// A value that cannot be read is carried over as it is, for whoever reads it to report.
type converter func(key, value []byte) record

// dissolved holds the buckets whose records all go elsewhere.
var dissolved = map[string]converter{
	"memory":     func(k, v []byte) record { return owned("memories", v, string(k)) },
	"offers":     func(k, v []byte) record { return owned("offers", edit(v, dropID), string(k)) },
	"published":  func(k, v []byte) record { return owned("publications", v, string(k)) },
	"publishers": func(k, v []byte) record { return owned("publication_numbers", v, store.SplitKey(k)...) },
	"schedules":  func(k, v []byte) record { return owned("schedules", v, store.SplitKey(k)...) },
	"seen":       convertSeen,
	"delivery":   convertDelivery,
}

// changed holds the buckets that stay, but not as they were. Any other is copied.
var changed = map[string]converter{
	"meta":    convertMeta,
	"threads": convertThreadNote,
	"tasks":   func(k, v []byte) record { return record{[]string{"tasks"}, k, edit(v, convertTask)} },
	"inbox":   func(k, v []byte) record { return record{[]string{"inbox"}, k, edit(v, markInterrupt)} },
	"outbox":  func(k, v []byte) record { return record{[]string{"outbox"}, k, edit(v, convertOutgoing)} },
}

func convertAll(old *bolt.Tx, out *output) error {
	return old.ForEach(func(name []byte, bucket *bolt.Bucket) error {
		path := []string{string(name)}
		if convert := dissolved[path[0]]; convert != nil {
			return convertEach(bucket, convert, out)
		}
		if err := out.keepSequence(path, bucket); err != nil {
			return err
		}
		if path[0] == "logs" {
			return bucket.ForEachBucket(func(log []byte) error { return convertLog(old, string(log), out) })
		}
		convert := changed[path[0]]
		if convert == nil {
			convert = func(k, v []byte) record { return record{path, k, v} }
		}
		return convertEach(bucket, convert, out)
	})
}

func convertEach(bucket *bolt.Bucket, convert converter, out *output) error {
	return bucket.ForEach(func(k, v []byte) error {
		if r := convert(k, v); len(r.key) > 0 {
			return out.put(r)
		}
		return nil
	})
}

// owned is a record of a [store.Bucket].
func owned(name string, value []byte, key ...string) record {
	return record{[]string{"records", name}, store.JoinKey(key...), value}
}

// note is one of some [store.Notes].
func note(name string, value []byte, key ...string) record {
	return record{[]string{"notes", name}, store.JoinKey(key...), value}
}

// datedNote makes a bare time an empty note.
func datedNote(name string, at []byte, key ...string) record {
	return note(name, slices.Concat([]byte(`{"at":`), at, []byte(`}`)), key...)
}

func convertMeta(k, v []byte) record {
	switch string(k) {
	case "format":
		v = []byte("2")
	case "previews":
		return owned("preview_domain", encode(string(v)), "domain")
	}
	return record{[]string{"meta"}, k, v}
}

func convertThreadNote(k, v []byte) record {
	switch parts := store.SplitKey(k); {
	case len(parts) == 4 && parts[0] == "speaker":
		return note("speakers", v, parts[1:]...)
	case len(parts) == 3 && parts[1] == "latest":
		return note("last_answered", v, parts[0], parts[2])
	}
	return record{[]string{"threads"}, k, v}
}

func convertDelivery(k, v []byte) record {
	parts := store.SplitKey(k)
	if len(parts) < 2 {
		return record{}
	}
	if name := map[string]string{"holds": "rate_limit_holds", "heard": "heard_until", "former": "former_chats"}[parts[0]]; name != "" {
		return owned(name, v, parts[1:]...)
	}
	return datedNote("alerts", v, parts[1:]...)
}

// seenMarks are what the seen bucket held in place of a message's id. A pattern's groups are the new key, or its end if inChat is set.
var seenMarks = []struct {
	pattern *regexp.Regexp
	notes   string
	inChat  bool
}{
	{regexp.MustCompile(`^declined (.*)$`), "declined_messages", true},
	{regexp.MustCompile(`^interrupt (.*)$`), "received_interrupts", true},
	{regexp.MustCompile(`^press (.{12})(\d+)(stop|)$`), "used_buttons", false},
	{regexp.MustCompile(`^talked over (.{12})(\d+)$`), "talked_over", false},
	{regexp.MustCompile(`^stray (.{12})(\d+)$`), "stray_passwords", false},
}

func convertSeen(k, at []byte) record {
	parts := store.SplitKey(k)
	if len(parts) == 5 && parts[0] == "left" {
		return datedNote("left_seats", at, parts[1:]...)
	} else if len(parts) != 3 {
		return record{}
	}
	chat, id := parts[:2], parts[2]
	for _, mark := range seenMarks {
		if groups := mark.pattern.FindStringSubmatch(id); groups != nil && mark.inChat {
			return datedNote(mark.notes, at, slices.Concat(chat, groups[1:])...)
		} else if groups != nil {
			return datedNote(mark.notes, at, groups[1:]...)
		}
	}
	switch kind, rest, _ := strings.Cut(id, " "); kind {
	case "password":
		person, stamp, _ := strings.Cut(strings.TrimSuffix(rest, "\n"), " ")
		return datedNote("password_messages", at, stamp, person)
	case "refusal", "knock": // counts of the last minute's refusals and the last hour's strangers, which start again
		return record{}
	}
	return datedNote("received_messages", at, parts...)
}

// fields is a JSON object, of which an edit need not know the rest.
type fields map[string]json.RawMessage

// edit returns a value that is no object as it is.
func edit(value []byte, change func(fields)) []byte {
	var object fields
	if json.Unmarshal(value, &object) != nil || object == nil {
		return value
	}
	change(object)
	return encode(object)
}

func (f fields) move(from, to string, convert func(json.RawMessage) []byte) {
	if value, has := f[from]; has {
		delete(f, from)
		f[to] = convert(value)
	}
}

func dropID(offer fields) { delete(offer, "id") }

func convertTask(task fields) {
	task.move("parked", "suspended", func(parked json.RawMessage) []byte { return parked })
	task.move("run", "origin", func(run json.RawMessage) []byte {
		return edit(run, func(origin fields) {
			origin.move("schedule", "payload", func(schedule json.RawMessage) []byte { return encode(payload("schedule_run", schedule)) })
		})
	})
}

// questionButton is the value of a question's first button. Its groups are the conversation, and the question's Seq.
var questionButton = regexp.MustCompile(`^(\w+):([1-9]\d*):0$`)

func convertOutgoing(outgoing fields) {
	var buttons []store.Button
	if json.Unmarshal(outgoing["buttons"], &buttons) == nil && len(buttons) > 0 {
		if asks := questionButton.FindStringSubmatch(buttons[0].Value); asks != nil {
			outgoing["conversation"], outgoing["question"] = encode(asks[1]), json.RawMessage(asks[2])
		}
	}
	var markdown, receipt string
	if json.Unmarshal(outgoing["footer"], &receipt) == nil && json.Unmarshal(outgoing["markdown"], &markdown) == nil {
		outgoing["markdown"] = encode(markdown + "\n\n" + receipt)
		delete(outgoing, "footer")
	}
	outgoing.move("finished", "finished", func(task json.RawMessage) []byte { return edit(task, convertTask) })
}

func markInterrupt(inbound fields) {
	if slices.Contains([]string{`"stop"`, `"new"`, `"reset"`}, string(inbound["command"])) {
		inbound["interrupts"] = encode(true)
	}
}

// encode is for values that were decoded from JSON, which cannot fail to be encoded.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// lookup returns nil for a record that is absent.
func lookup(tx *bolt.Tx, bucket string, key []byte) []byte {
	if b := tx.Bucket([]byte(bucket)); b != nil {
		return b.Get(key)
	}
	return nil
}
