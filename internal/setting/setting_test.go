package setting

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

type flags struct {
	Count  int           `env:"T_COUNT,T_OTHER" default:"6" min:"2"`
	Unset  int           `env:"T_UNSET"`
	Share  float64       `env:"T_SHARE" default:"1" min:"0.1" max:"8"`
	Wait   time.Duration `env:"T_WAIT" default:"1m"`
	Size   Size          `env:"T_SIZE" default:"2k" min:"1k"`
	Mode   string        `env:"T_MODE" default:"a" enum:"a,b,c"`
	On     Switch        `env:"T_ON"`
	Sites  []URL         `env:"T_SITES"`
	Listen Address       `env:"T_LISTEN"`
	Key    Secret        `env:"T_KEY"`
}

func parse(t *testing.T, env map[string]string, arguments ...string) (*flags, *Reader, error) {
	for name, value := range env {
		t.Setenv(name, value)
	}
	var f flags
	parser := kong.Must(&f)
	reader := NewReader(parser)
	_, err := parser.Parse(arguments)
	return &f, reader, err
}

func TestAFlagOverridesAVariableAndThatTheDefault(t *testing.T) {
	got, reader, err := parse(t, map[string]string{
		"T_COUNT": "", "T_OTHER": "3", "T_WAIT": "soon", "T_MODE": "", "T_KEY": " token\n", "T_SITES": "http://a:word@b, http://c http://d,",
	}, "--wait=2s", "--on", "true", "--unset=")
	if err != nil {
		t.Fatal(err)
	}
	secrets, err := reader.Read()
	want := &flags{Count: 3, Share: 1, Wait: 2 * time.Second, Size: 2048, Mode: "a", On: Switch{true}, Key: "token", Sites: []URL{"http://a:word@b", "http://c", "http://d"}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	if !slices.Contains(secrets, "token") || !slices.Contains(secrets, "word") {
		t.Errorf("the secrets are %q", secrets)
	}
}

func TestBadSettingsAreNamedTogetherAndOnlyWhenRead(t *testing.T) {
	bad := map[string]string{
		"T_COUNT": "1", "T_UNSET": "010", "T_SHARE": "NaN", "T_WAIT": "-1s", "T_SIZE": "5", "T_MODE": "d", "T_ON": "perhaps",
		"T_SITES": "http://a,htp://a:hidden@b", "T_LISTEN": "80", "T_KEY": "hidden part",
	}
	_, reader, err := parse(t, bad)
	if err != nil {
		t.Fatal(err)
	}
	_, err = reader.Read()
	for name := range bad {
		if err == nil || !strings.Contains(err.Error(), name+" takes") || strings.Contains(err.Error(), "hidden") {
			t.Errorf("for %s the error is: %v", name, err)
		}
	}
}

func TestASecretHasNoFlag(t *testing.T) {
	if _, _, err := parse(t, nil, "--key=token"); err == nil || strings.Contains(err.Error(), "token") {
		t.Errorf("got %v", err)
	}
}
