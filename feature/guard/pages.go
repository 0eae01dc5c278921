package guard

import (
	"net/url"
	"slices"

	"deckhand/agent"
	"deckhand/store"
)

// maxClicks on a site go without a question. A page can draw a keyboard, so that clicks are typing.
const maxClicks = 100

const withoutInput = "Read what the site shows without that, by following its links, or use search."

// Input returns what to ask before the browser hands a page the model's own words or a file, or nil if it may.
func (g *Guard) Input(env *agent.ToolEnv, page *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || g.takesAnything(env.Grants(), page) {
		return nil, nil
	}
	return askForSite(env, page, askInput.In(env.Language(), code(siteOf(page))), "typing or uploading on a site needs the person's leave")
}

// Click counts one on a page, or any other choice among its elements. Past the limit it returns what to ask.
func (g *Guard) Click(env *agent.ToolEnv, page *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || g.takesAnything(env.Grants(), page) {
		return nil, nil
	}
	t, site := g.taskOf(env), siteOf(page)
	g.mu.Lock()
	t.clicks[site]++
	count := t.clicks[site]
	g.mu.Unlock()
	if count <= maxClicks {
		return nil, nil
	}
	return askForSite(env, page, askClicks.In(env.Language(), maxClicks, code(site)), "more clicks on this site need the person's leave")
}

func askForSite(env *agent.ToolEnv, page *url.URL, question, refusal string) (*agent.ApprovalRequest, error) {
	return ask(env, agent.ApprovalRequest{
		Prompt: question, Yes: allowButton, Grants: []store.Grant{grant(siteGrant, siteOf(page))}, Advice: withoutInput,
	}, []string{hostOf(page)}, refusal)
}

// Script returns what to ask before the model's script runs on a page. That can send anywhere, so not even a listed site is spared.
func (g *Guard) Script(env *agent.ToolEnv, page *url.URL) (*agent.ApprovalRequest, error) {
	if !g.IsOn() || slices.Contains(env.Grants(), grant(scriptGrant, siteOf(page))) {
		return nil, nil
	}
	return ask(env, agent.ApprovalRequest{
		Prompt: askScript.In(env.Language(), code(siteOf(page))), Yes: allowButton, Advice: "Use extract to read the page, and the other actions to work it.",
		Grants: []store.Grant{grant(scriptGrant, siteOf(page)), grant(siteGrant, siteOf(page))},
	}, nil, "a script needs the person's leave")
}
