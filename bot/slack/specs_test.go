//go:build specs

package slack

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	gotoken "go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// unseen lists the fields of slack-go's types that the model is not given, besides ids.
var unseen = strings.Fields(
	// Layout and settings.
	`type style color hide_color width icon_name source timezone data_source mrkdwn_in include filetypes trigger_actions_on language
	media_backend_type citation_type reference_object_type salesforce_field_api_name min_value max_value align ` +
		// Icons and thumbnails.
		`icon icon_url app_icon_url provider_icon_url author_icon footer_icon service_icon thumb_url thumbnail_url slack_icon ` +
		// What shows only after a click, is read aloud, or goes back to the app.
		`confirm value accessibility_label agent_prompt agent_prompt_display auth_url disconnect_url desktop_app_join_url workflow ` +
		// Where something is, or came from. Its text or its link is given.
		`ts thread_ts message_ts root_message_ts root_message_channel channel channels created_by from_url original_url descriptor display_name ` +
		`initial_channel initial_channels initial_conversation initial_conversations`)

// TestAllThatTheSpecsPutInABlockIsReadOrListed takes slack-go's types for the spec, since Slack publishes none
// for blocks. It puts a word in each field that holds text, and looks for that word in what the model would get.
func TestAllThatTheSpecsPutInABlockIsReadOrListed(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", "github.com/slack-go/slack").Output()
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "block*.go"))
	samples := map[string]string{
		"string": `"WORD"`, "*string": `"WORD"`, "[]string": `["WORD"]`, "*TextBlockObject": `{"type": "plain_text", "text": "WORD"}`,
		"[]*TextBlockObject": `[{"text": "WORD"}]`, "*RichTextBlock": `{"elements": [{"text": "WORD"}]}`, "*OptionBlockObject": `{"text": "WORD"}`,
		"[]*OptionBlockObject": `[{"text": "WORD"}]`, "Blocks": `[{"text": "WORD"}]`, "*Blocks": `[{"text": "WORD"}]`, "*BlockElements": `[{"text": "WORD"}]`,
	}
	// These are clicks, dialogues and icons. The options of a legacy menu are elements like any other.
	skipped := []string{"BlockAction", "AttachmentActionCallback", "ConfirmationField", "ConfirmationBlockObject", "CallBlockIconURLs", "AttachmentField"}
	tried := 0
	for _, path := range append(paths, filepath.Join(filepath.Dir(paths[0]), "attachments.go")) {
		source, err := parser.ParseFile(gotoken.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(source) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok || strings.HasSuffix(path, "_test.go") || slices.Contains(skipped, spec.Name.Name) {
				continue
			}
			fields, ok := spec.Type.(*ast.StructType)
			for i := 0; ok && i < len(fields.Fields.List); i++ {
				field := fields.Fields.List[i]
				sample := samples[types.ExprString(field.Type)]
				if field.Tag == nil || sample == "" {
					continue
				}
				name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
				if name == "-" || name == "id" || strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_ids") || slices.Contains(unseen, name) {
					continue
				}
				if tried++; !strings.Contains(readField(t, spec.Name.Name, name, sample), "WORD") {
					t.Errorf("%s.%s is neither read nor listed", spec.Name.Name, name)
				}
			}
		}
	}
	if tried < 100 {
		t.Errorf("only %d fields were found", tried)
	}
}

func readField(t *testing.T, owner, name, value string) string {
	// These are the fields that are read only in their own kind of element.
	kind := map[string]string{"range": "broadcast", "format": "date", "unicode": "emoji"}[name]
	event := `{"blocks": [{"type": %q, %q: %s}]}`
	switch {
	case owner == "Attachment":
		event = `{"attachments": [{"type": %q, %q: %s}]}`
	case kind == "emoji":
		value = `"57-4f-52-44"`
	}
	var m message
	if err := json.Unmarshal(fmt.Appendf(nil, event, kind, name, value), &m); err != nil {
		t.Fatal(err)
	}
	return view{}.appWords(m)
}
