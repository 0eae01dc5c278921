package main

import (
	"strings"
	"testing"
)

func TestAPasswordInAURLIsNeverShown(t *testing.T) {
	t.Setenv("HTTP_PROXY", "ada:first-hush@127.0.0.1:1")
	t.Setenv("HTTPS_PROXY", "http://ada:second-hush@127.0.0.1:1")
	var c checker
	egressFlags{}.settings(&c)
	c.url("GOOD", "http://ada:third-hush@127.0.0.1:1")
	c.url("BAD", "htp://ada:fourth-hush@127.0.0.1:1")
	if got := (opsFlags{}).settings(&c).log.Redactor.Replace("first-hush second-hush third-hush"); strings.Contains(got, "hush") {
		t.Errorf("the log would show %q", got)
	}
	if got := c.err.Error(); strings.Contains(got, "hush") || !strings.Contains(got, "BAD takes a URL") {
		t.Errorf("the refusal is %q", got)
	}
	if _, err := (&flags{SlackURL: "http://ada:fifth-hush@127.0.0.1:1"}).settings(); strings.Contains(err.Error(), "hush") {
		t.Errorf("the refusal is %q", err)
	}
}
