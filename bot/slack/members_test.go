package slack

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"
)

func TestOnlyFullMembersCount(t *testing.T) {
	m := &members{team: "T1"}
	for name, test := range map[string]struct {
		user slack.User
		want bool
	}{
		"member":               {slack.User{TeamID: "T1"}, true},
		"member through Grid":  {slack.User{TeamID: "T2", Enterprise: slack.EnterpriseUser{Teams: []string{"T2", "T1"}}}, true},
		"another team":         {slack.User{TeamID: "T2"}, false},
		"guest":                {slack.User{TeamID: "T1", IsRestricted: true}, false},
		"single-channel guest": {slack.User{TeamID: "T1", IsUltraRestricted: true}, false},
		"stranger":             {slack.User{TeamID: "T1", IsStranger: true}, false},
		"bot":                  {slack.User{TeamID: "T1", IsBot: true}, false},
		"deactivated":          {slack.User{TeamID: "T1", Deleted: true}, false},
	} {
		if got := m.isFull(&test.user); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestMembershipIsRememberedForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		user := slack.User{ID: "U1", TeamID: "T1"}
		m := &members{team: "T1", lookUp: func(context.Context, string, ...slack.GetUserInfoOption) (*slack.User, error) {
			return &user, nil
		}}
		expect := func(when string, want bool) {
			if got, err := m.has(t.Context(), "U1"); got != want || err != nil {
				t.Errorf("%s: got %v, %v; want %v", when, got, err, want)
			}
		}
		expect("at first", true)
		user.IsRestricted = true
		expect("from memory", true)
		<-time.After(memberTTL) // on synctest's clock
		expect("once that has expired", false)
	})
}
