package access

import (
	"testing"

	"deckhand/store"
)

func TestAccess(t *testing.T) {
	for _, test := range []struct {
		allow, admin, person store.Person
		standing             store.Standing
		member, want         bool
	}{
		{person: "telegram:1"},
		{person: "telegram:1", standing: store.Asked},
		{person: "telegram:1", standing: store.Allowed, want: true},
		{allow: "telegram:*", person: "telegram:1", standing: store.Denied},
		{allow: "telegram:1", person: "telegram:1", standing: store.Denied, want: true},
		{person: "slack:U1", member: true, standing: store.Denied},
		{allow: "telegram:1", person: "telegram:1", want: true},
		{allow: "telegram:1", person: "telegram:12"},
		{allow: "telegram:*", person: "telegram:2", want: true},
		{allow: "telegram:*", person: "slack:U1"},
		{allow: "telegram:1", person: "slack:U1", member: true, want: true},
		{allow: "slack:U2", person: "slack:U1", member: true},
		{allow: "slack:U2", admin: "slack:U1", person: "slack:U1", want: true},
		{admin: "slack:U2", person: "slack:U1", member: true, want: true},
	} {
		rules := Rules{Allow: []store.Person{test.allow}, Admins: []store.Person{test.admin}}
		if got := rules.Admits(store.Account{Person: test.person, Member: test.member, Standing: test.standing}); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
