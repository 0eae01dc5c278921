package guard

import (
	"net/url"
	"slices"

	"deckhand/agent"
	"deckhand/store"
)

// So many clicks go without a question: on a site, and on all in a task. A page can draw a keyboard, so that clicks are typing.
const maxClicks, maxClicksInTask = 100, 300

const withoutInput = "Read what the site shows without that, by following its links, or use search."

// Input returns what to ask before the browser hands a page the model's own words or a file, or nil if it may.
func (g *Guard) Input(env *agent.ToolEnv, page *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || g.takesAnything(env.Grants(), page) {
		return nil, nil
	}
	return askForSite(env, page, askInput.In(env.Language(), code(SiteOf(page))), "typing or uploading on a site needs the person's leave")
}

// Click counts a click on a page, or any other choice among its elements. Past the limit it returns what to ask.
func (g *Guard) Click(env *agent.ToolEnv, page *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || g.takesAnything(env.Grants(), page) {
		return nil, nil
	}
	site := SiteOf(page)
	all, isWithin, err := g.taskOf(env).counts.spend(env, quota{"clicks", "", maxClicksInTask}, quota{"clicks on", site, maxClicks})
	if isWithin || err != nil {
		return nil, err
	}
	return askForSite(env, page, askClicks.In(env.Language(), all, code(site)), "more clicks on this site need the person's leave")
}

func askForSite(env *agent.ToolEnv, page *url.URL, question, refusal string) (*agent.ApprovalRequest, error) {
	return ask(env, agent.ApprovalRequest{
		Prompt: question, Yes: allowButton, Grants: []store.Grant{grant(siteGrant, SiteOf(page))}, Advice: withoutInput,
	}, []string{hostOf(page)}, refusal)
}

// Script returns what to ask before the model's script runs on a page. That can send anywhere, so not even a listed site is spared.
func (g *Guard) Script(env *agent.ToolEnv, page *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || slices.Contains(env.Grants(), grant(scriptGrant, SiteOf(page))) {
		return nil, nil
	}
	return ask(env, agent.ApprovalRequest{
		Prompt: askScript.In(env.Language(), code(SiteOf(page))), Yes: allowButton, Advice: "Use extract to read the page, and the other actions to work it.",
		Grants: []store.Grant{grant(scriptGrant, SiteOf(page)), grant(siteGrant, SiteOf(page))}, Reaches: hostOf(page),
	}, nil, "a script needs the person's leave")
}
