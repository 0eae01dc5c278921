package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestASkillIsListedInThePromptAndReadInTheSandbox(t *testing.T) {
	t.Parallel()
	dir, logo := t.TempDir(), make([]byte, 3<<20)
	_, _ = rand.Read(logo)
	for name, content := range map[string]string{
		"invoices/SKILL.md":        "---\nname: invoices\ndescription: Number an invoice our way.\n---\nRun scripts/next.sh",
		"invoices/scripts/next.sh": "#!/bin/sh\necho INV-$(wc -c <$(dirname $0)/../logo.bin) $(ls -A $(dirname $0)/..)",
		"invoices/logo.bin":        string(logo),
		"invoices/.env":            "KEY=secret",
		"charts/SKILL.md":          "---\nname: charts\ndescription: Charts in the house style.\n---\n",
	} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
	// The model finds the folder as a real one would, from its prompt.
	folder := func(request standin.Request, name string) string {
		return regexp.MustCompile(`In (\S+)/NAME/SKILL.md:(?:\n- .*)*?\n- ` + name + `:`).FindStringSubmatch(request.Messages[0].Text)[1] + "/" + name
	}
	read := func(name string) move {
		return func(r standin.Request) standin.Reply {
			return standin.Call("read_file", args{"path": folder(r, name) + "/SKILL.md"})
		}
	}
	run := func(r standin.Request) standin.Reply {
		return standin.Call("shell", args{"command": "rm -rf /tmp/*; " + folder(r, "invoices") + "/scripts/next.sh"})
	}
	s := newServer(t, standin.NewSlack(t), plays{"bill them": {read("slides"), read("invoices"), run, reports}, "again": {run, says("Billed again")}})
	s.set("DECKHAND_SKILLS_DIR=" + dir)
	ada := s.start().dm("ada")
	ada.send("bill them")
	ada.see("INV-3145728 SKILL.md logo.bin scripts")
	wantIn(t, s.results()[0], "save_pptx")
	wantIn(t, s.results()[1], "Run scripts/next.sh")
	prompt := s.model.Requests()[0].Messages[0].Text
	wantIn(t, prompt, "- invoices: Number an invoice our way.", "- charts: Charts in the house style.", "- slides: Make a PowerPoint")
	wantNotIn(t, prompt, "next.sh", "forwarded as it is")

	ada.send("reset")
	ada.see("has been reset")
	ada.send("again")
	ada.see("Billed again")
	wantIn(t, s.results()[3], "INV-3145728")
}
