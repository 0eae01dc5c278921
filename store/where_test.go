package store

import (
	"errors"
	"fmt"
	"testing"
)

func TestRecordsAreFoundByAFieldWhateverLiesBesideThem(t *testing.T) {
	s := must(Open(t.TempDir()))
	defer s.Close()
	here, there := Thread{Platform: "terminal", Chat: "<é>"}, Thread{Platform: "terminal", Chat: "<é>", ID: "2"}
	ada := Seat{"terminal:<é>", here}
	if err := s.Update(func(tx *Tx) error {
		return errors.Join(
			tx.Tasks().Put(Task{Conversation: "a", Seat: ada}),
			tx.Tasks().Put(Task{Conversation: "b", Seat: Seat{ada.Person, there}}),
			tx.Tasks().Put(Task{Conversation: "c", Seat: Seat{ada.Person + "2", here}}),
			tx.Tasks().Put(Task{Conversation: "nested", Origin: &Origin{Payload: PayloadKind[Seat]("seat").New(ada)}}),
			tx.Accounts().Put(Account{Person: "root", Standing: Admin}),
			tx.Accounts().Put(Account{Person: "mallory", Name: `"standing":"admin"`}),
			tx.bolt.Bucket(tasksBucket).Put([]byte("damaged"), []byte("{")),
			tx.bolt.Bucket(peopleBucket).Put([]byte("damaged"), []byte("{")))
	}); err != nil {
		t.Fatal(err)
	}
	var got string
	_ = s.View(func(tx *Tx) error {
		for _, task := range append(must(tx.Tasks().Of(ada.Person)), must(tx.Tasks().In(here))...) {
			got += task.Conversation + " "
		}
		for _, admin := range must(tx.Accounts().Admins()) {
			got += string(admin.Person)
		}
		return nil
	})
	if want := "a b a c root"; got != want {
		t.Errorf("found %q, want %q", got, want)
	}
}

// BenchmarkOnePersonsTasks finds one among a thousand, beside decoding them all.
func BenchmarkOnePersonsTasks(b *testing.B) {
	s := must(Open(b.TempDir()))
	defer s.Close()
	if err := s.Update(func(tx *Tx) (err error) {
		for n := range 1000 {
			seat := Seat{Person(fmt.Sprint("telegram:", n)), Thread{Platform: "telegram", Chat: fmt.Sprint(n), Private: true}}
			err = errors.Join(err, tx.Tasks().Put(Task{Conversation: newID(), Seat: seat}))
		}
		return err
	}); err != nil {
		b.Fatal(err)
	}
	for name, read := range map[string]func(*Tx) ([]Task, error){
		"all": func(tx *Tx) ([]Task, error) { return tx.Tasks().All() }, "where": func(tx *Tx) ([]Task, error) { return tx.Tasks().Of("telegram:7") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = s.View(func(tx *Tx) error { must(read(tx)); return nil })
			}
		})
	}
}
