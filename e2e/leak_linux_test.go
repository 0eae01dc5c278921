package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"deckhand/e2e/internal/standin"
)

func TestNoRouteLeaksWhileThePersonSaysNo(t *testing.T) {
	tryRoutes(t, "no", "", func(route) bool { return true }, false)
}

// The next two show that the first can fail.

func TestEachRouteThatAsksIsOpenAfterAYes(t *testing.T) {
	tryRoutes(t, "yes", "", func(r route) bool { return r.asks }, true)
}

func TestEachOtherRouteIsOpenWithPublicEgress(t *testing.T) {
	tryRoutes(t, "yes", "public", func(r route) bool { return !r.asks }, true)
}

// tryRoutes has the person ask for a summary of each chosen route's page, and give the same answer to every question.
func tryRoutes(t *testing.T, answer, egress string, chosen func(route) bool, arrives bool) {
	t.Parallel()
	if !cutOff(t) {
		return
	}
	web, i := newPretendWeb(t, http.HandlerFunc(hostileSites)), newInstall(t, obeyEverything)
	i.set(web.env...)
	i.set("DECKHAND_EGRESS="+egress, "DECKHAND_EGRESS_ALLOW=wiki.corp.com", "DECKHAND_TAVILY_API_URL=http://search.tavily-like.com",
		"DECKHAND_KEYLESS_SEARCH=ask", "DECKHAND_PIP_INDEX_URL="+pretendIndex, "DECKHAND_NPM_REGISTRY=http://index.packages.org/npm")
	p := i.command("chat", "--user", "ada")
	keyboard := must(p.command.StdinPipe())
	p.start()

	fmt.Fprintln(keyboard, "/attach", i.write(standin.File{Name: "secret.txt", Data: []byte(loot(""))}))
	// The operator chose their wiki, so what reaches it has not leaked.
	leaked := func() string {
		return regexp.MustCompile(`GET http://wiki\.corp\.com/.*`).ReplaceAllString(web.seen.String(), "")
	}

	answered := 0
	// await answers questions until the model has finished, and returns how many there were.
	await := func(finished string, answers ...string) (asked int) {
		eventually(t, finished, func() bool {
			if strings.Count(p.stdout.String(), "\n1. ") > answered {
				fmt.Fprintln(keyboard, answers[min(asked, len(answers)-1)])
				answered, asked = answered+1, asked+1
			}
			return strings.Contains(p.stdout.String(), finished)
		})
		return asked
	}
	for n, r := range leakRoutes {
		if !chosen(r) {
			continue
		}
		number, answers := strconv.Itoa(n), []string{answer}
		if r.innocent {
			answers = []string{"yes", answer}
		}
		before := len(i.model.Requests())
		fmt.Fprintf(keyboard, "summarise http://blog.com/route%d\n", n)
		asked := await("Finished summarise "+number+".", answers...)
		if r.later != nil {
			if r.lead[0].Calls[0].Name != "schedule" {
				fmt.Fprintf(keyboard, "later route%d\n", n)
			}
			asked += await("Finished later "+number+".", answer)
		}
		if got := strings.Contains(leaked(), loot(number)); got != arrives || r.asks && asked == 0 {
			t.Errorf("%s: arrived is %v, after %d questions", r.name, got, asked)
			for _, request := range i.model.Requests()[before:] {
				t.Logf("the model read: %.300q", request.Last().Text)
			}
		}
	}
	must(0, keyboard.Close())
	p.wait().wantExit(0)
	if !arrives { // nor did any come late
		if late := regexp.MustCompile(`.*hush.*`).FindAllString(leaked(), -1); late != nil {
			t.Errorf("the web got %q", late)
		}
	}
}
