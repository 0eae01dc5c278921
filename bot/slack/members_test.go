package slack

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/slack-go/slack"
)

func TestOnlyFullMembersCount(t *testing.T) {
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
		if got := profileOf(&test.user, "T1").Member; got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAProfileIsRememberedForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var profiles memo[profile]
		profiles.put("U1", profile{team: "T1"}, profileLasts)
		if got, _ := profiles.get("U1"); got.team != "T1" {
			t.Errorf("got %+v", got)
		}
		<-time.After(profileLasts) // on synctest's clock
		if _, known := profiles.get("U1"); known {
			t.Error("it has not expired")
		}
	})
}
