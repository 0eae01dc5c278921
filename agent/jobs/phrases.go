package jobs

import (
	"deckhand/internal/say"
	"deckhand/store"
)

// endReasons says why an agent ended without its result. A sub-agent's lead reads it in English.
var endReasons = map[store.Outcome]say.Phrase{
	store.Stopped:       say.New("it was stopped", "已被停止"),
	store.StepLimit:     say.New("it ran out of steps", "步数用完了"),
	store.TimedOut:      say.New("it ran out of time", "时间用完了"),
	store.OverBudget:    say.New("today's budget of tokens is used up", "今天的 token 额度已用完"),
	store.AllSpent:      say.New("everyone's tokens for today are used up", "所有人共用的今日 token 额度已用完"),
	store.QuotaSpent:    say.New("the search quota is spent", "搜索配额已用完"),
	store.Stuck:         say.New("it kept repeating a step that fails", "有一步反复失败"),
	store.Crashed:       say.New("it was restarted three times at the same point", "在同一处重启了三次"),
	store.CallsAsText:   say.New("the model kept writing its tool calls as text", "模型一直把工具调用写成普通文字"),
	store.ModelSilent:   say.New("the model kept giving empty replies", "模型一直返回空白内容"),
	store.ModelDown:     say.New("the model did not answer", "模型没有响应"),
	store.ModelBadKey:   say.New("the model's provider refused the API key", "模型服务商拒绝了 API 密钥"),
	store.ModelNoQuota:  say.New("the model's account is out of credit", "模型账户余额不足"),
	store.ModelUnknown:  say.New("the provider does not have the model", "服务商没有指定的模型"),
	store.ModelRefused:  say.New("the model's provider refused the request", "模型服务商拒绝了请求"),
	store.ModelFiltered: say.New("the provider's content filter refused it", "被服务商的内容过滤拦下了"),
	store.ContextFull:   say.New("it was too long for the model", "内容对模型来说太长"),
	store.Unanswered:    say.New("its question had no answer", "提问没有得到回答"),
	store.Unreachable:   say.New("its chat could not be reached", "无法在所属的聊天里发消息"),
	store.ShutOut:       say.New("its owner was not let in", "发起人没有使用权限"),
}

var endedOtherwise = say.New("it failed (%s)", "执行失败（%s）")

// WhyUnfinished says why a sub-agent ended without its result.
func WhyUnfinished(outcome store.Outcome) say.Text {
	if reason, ok := endReasons[outcome]; ok {
		return reason.With()
	}
	return endedOtherwise.With(string(outcome))
}
