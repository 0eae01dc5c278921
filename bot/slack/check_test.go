package slack

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestTheManifestAsksForTheScopesThatAreChecked(t *testing.T) {
	manifest, err := os.ReadFile("../../deploy/slack-manifest.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, match := range regexp.MustCompile(`- (\w+:\w+)`).FindAllSubmatch(manifest, -1) {
		listed = append(listed, string(match[1]))
	}
	scopes := slices.Clone(scopes)
	for _, optional := range optionalScopes {
		scopes = append(scopes, optional[0])
	}
	if !slices.Equal(listed, scopes) {
		t.Errorf("the manifest has %v, and Check wants %v", listed, scopes)
	}
}
