package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckhand/agent"
	"deckhand/agent/history"
	"deckhand/feature/audit"
	"deckhand/feature/provenance"
	"deckhand/feature/signin"
	"deckhand/internal/trim"
	"deckhand/store"
)

// exchange carries out one of the model's requests, by the client that the person may use.
type exchange struct {
	catalogue
	client *client
	env    *agent.ToolEnv
}

// run returns [errUnauthorized] only if nothing was done.
func (e exchange) run(ctx context.Context, r request) (store.Result, error) {
	c, tools, err := e.client.reach(ctx)
	if ctx.Err() != nil && err != nil {
		return store.Result{Text: "Nothing was run."}, err
	} else if errors.Is(err, errUnauthorized) {
		return store.Result{}, err
	} else if err != nil {
		return e.quote(err.Error()), errors.New("the server cannot be reached, and nothing was run; the next call connects again, and if that fails too, tell the person")
	}
	defer c.users.Done()
	tool := named(tools, r.Tool)
	switch {
	case r.Action == "list":
		return e.quote(e.listing(tools, r.Query, c.session.InitializeResult().Instructions)), nil
	case tool == nil:
		return e.quote(e.listing(tools, r.Tool, "")), fmt.Errorf("the server has no tool named %q; choose one of the above, or list them all", r.Tool)
	case r.Action == "describe":
		return e.quote(e.describe(tool)), nil
	}
	arguments, err := parseArguments(r.Arguments)
	if err == nil {
		err = conform(arguments, tool.InputSchema)
	}
	if err != nil {
		return e.quote(history.Lines(trim.Clip(e.redactor.Replace(err.Error()), 1000), e.describe(tool))), errors.New("not run, because the arguments do not fit the tool's schema; correct them")
	}
	if e.config.needsApproval(tool) && (e.env.Approved == nil || signin.IsRequest(e.env.Approved) || provenance.IsRequest(e.env.Approved)) {
		return askApproval(e.env, e.config.Name, e.redactor.Replace(tool.Name), arguments)
	}
	if !readOnly(tool) {
		if err := provenance.NoteWrite(e.env.Store, e.env.Seat().Person, e.env.Conversation.ID); err != nil {
			return store.Result{Text: "Nothing was run."}, err
		}
	}
	result, err := e.call(ctx, c, tool, arguments)
	entry := audit.Entry{Action: audit.Called, Target: e.config.Name, Detail: trim.Clip(e.redactor.Replace(tool.Name), 200), Outcome: outcomeOf(ctx, err), Conversation: e.env.Conversation.ID}
	if failure := e.env.Store.Update(func(tx *store.Tx) error { return audit.Record(tx, e.env.Seat(), entry) }); failure != nil {
		slog.ErrorContext(ctx, "cannot record an MCP call in the audit", "server", e.config.Name, "error", failure)
	}
	return result, err
}

func outcomeOf(ctx context.Context, err error) string {
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, errUnauthorized):
		return "refused"
	case ctx.Err() != nil:
		return "stopped"
	}
	return "failed"
}

// call sends a call once, whatever comes of it.
func (e exchange) call(ctx context.Context, c *connection, tool *sdk.Tool, arguments map[string]any) (store.Result, error) {
	answer, err := bounded(ctx, e.config.timeout, func(ctx context.Context) (*sdk.CallToolResult, error) {
		return c.session.CallTool(ctx, &sdk.CallToolParams{Name: tool.Name, Arguments: json.RawMessage(encode(arguments, ""))})
	})
	next := "the next call connects again if need be"
	if !readOnly(tool) {
		next = "its outcome is unknown, as it may have taken effect: check before you repeat it, and tell the person"
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil && answer.NeedsInput():
		return store.Result{}, errors.New("the tool stopped to ask for a form, a model or folders, which Deckhand does not give to servers; try another way")
	case err == nil:
		return e.result(answer)
	case errors.Is(err, errUnauthorized), ctx.Err() != nil && readOnly(tool):
		return store.Result{}, err
	case ctx.Err() != nil:
		return store.Result{Text: "The call was sent, and " + next + "."}, err
	case refusal != nil && (refusal.Code == jsonrpc.CodeInvalidParams || refusal.Code == jsonrpc.CodeMethodNotFound):
		return e.quote(refusal.Message), errors.New("the server refused the call; describe the tool, and correct it")
	case errors.Is(err, errLate):
		e.client.drop(c)
	}
	err = e.client.explain(c, err)
	slog.WarnContext(ctx, "an MCP call failed", "server", e.config.Name, "tool", e.redactor.Replace(tool.Name), "error", err)
	return e.quote(err.Error()), errors.New("the call failed; " + next)
}

// quote is the only way by which a server's words enter a result.
func (e exchange) quote(text string) store.Result {
	return store.Result{Text: history.Untrusted(e.redactor.Replace(text))}
}
