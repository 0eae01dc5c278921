package slack

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/internal/say"
)

var (
	errBotToken = errors.New("Slack does not accept SLACK_BOT_TOKEN: copy the Bot User OAuth Token (xoxb-) from the app's OAuth & Permissions page")
	errAppToken = errors.New("Slack does not accept SLACK_APP_TOKEN: turn on Socket Mode, and make an app-level token (xapp-) with the connections:write scope on the app's Basic Information page")
	// errNoResult stands for a failure with no code, which the library takes for success.
	errNoResult = errors.New("the answer holds neither a result nor an error")
)

// Slack's error codes, by what to do about them.
var (
	badToken = []string{"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired", "not_allowed_token_type"}
	passing  = []string{
		"internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org", "org_login_required",
		"update_failed", "messaging_processing_failed", "file_update_failed", "external_channel_migrating",
	}
	unreachable = []string{
		"channel_not_found", "not_in_channel", "is_archived", "is_inactive", "messages_tab_disabled", "cannot_reply_to_message",
		"restricted_action_read_only_channel", "restricted_action_thread_locked", "restricted_action_non_threadable_channel",
	}
	badLabel  = []string{"invalid_metadata_format", "invalid_metadata_schema", "metadata_must_be_sent_from_app", "metadata_too_large"}
	overLimit = []string{"ratelimited", "rate_limited"}
	badBlocks = []string{"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_blocks_too_many", "msg_too_long"}
	noEdit    = []string{"message_not_found", "cant_update_message", "edit_window_closed"}
	noFeature = []string{"unknown_method", "missing_scope", "feature_disabled", "feature_not_enabled", "not_allowed", "paid_only", "access_denied"}
)

func hasCode(err error, codes ...string) bool {
	answer, ok := errors.AsType[slack.SlackErrorResponse](err)
	return ok && slices.Contains(codes, answer.Err)
}

// classify sorts an error as [chat.Platform] asks. A bad token is no final
// refusal: what waits to be sent should outlast its repair.
func classify(err error) error {
	if err == nil || chat.IsRefusal(err) || chat.IsThrottled(err) {
		return err
	}
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return remote.Throttle(limited.RetryAfter)
	}
	status, _ := errors.AsType[slack.StatusCodeError](err)
	answer, answered := errors.AsType[slack.SlackErrorResponse](err)
	switch {
	case status.Code == http.StatusTooManyRequests || hasCode(err, overLimit...):
		return remote.Throttle(0)
	case status.Code == http.StatusRequestEntityTooLarge:
		return &chat.Refusal{Reason: slackRefused.With(status.Status)}
	case !answered || hasCode(err, passing...) || hasCode(err, badToken...):
		return fmt.Errorf("slack: %w", err)
	default:
		return &chat.Refusal{Reason: reason(answer), Unreachable: hasCode(err, unreachable...)}
	}
}

func reason(answer slack.SlackErrorResponse) say.Text {
	switch answer.Err {
	case "missing_scope":
		return slackMissingScope.With(cmp.Or(answer.Needed, "required"))
	case "not_in_channel", "channel_not_found":
		return slackNotInChannel.With()
	case "file_uploads_disabled", "file_uploads_except_images_disabled", "storage_limit_reached", "file_type_not_allowed", "file_upload_size_restricted":
		return slackNoUploads.With(answer.Err)
	case "file_not_found", "file_deleted":
		return slackFileGone.With()
	default:
		return slackRefused.With(answer.Err)
	}
}

// explainSocket tells a bad app token from a passing failure to connect.
func explainSocket(err error) error {
	if hasCode(err, badToken...) || hasCode(err, "missing_scope") {
		return fmt.Errorf("%w (%w)", errAppToken, err)
	}
	return fmt.Errorf("cannot open Slack's socket: %w", err)
}

// Why Slack refuses something, in plain text.
var (
	slackRefused      = say.New("Slack refused it (%s).", "Slack 拒绝了（%s）。")
	slackMissingScope = say.New("The Slack app lacks the %s scope. Ask an admin to add it and reinstall the app.", "Slack 应用缺少 %s 权限。请管理员添加后重新安装应用。")
	slackNotInChannel = say.New("I can't post in that channel. Invite me to it and try again.", "我无法在那个频道发言。请邀请我加入后再试。")
	slackNoUploads    = say.New(
		"This Slack workspace doesn't allow that upload (%s). Ask for the content as text or in another format.",
		"这个 Slack 工作区不允许这类上传（%s）。可以让我改用文字或其他格式。")
	slackEmptyFile  = say.New("Slack doesn't take empty files.", "Slack 不接受空文件。")
	slackFileHidden = say.New(
		"Slack wouldn't let me read it. Ask an admin to check that the app has the files:read scope, and to reinstall it.",
		"Slack 不让我读取它。请管理员确认应用有 files:read 权限，并重新安装。")
	slackFileGone     = say.New("Slack no longer has it. Please upload it again.", "Slack 上已经没有它了，请重新上传。")
	slackFileExternal = say.New(
		"It is kept outside Slack, where I can't sign in. Download it and upload the file itself.",
		"它存放在 Slack 之外，我无法登录那里。请下载后直接上传文件。")
)
