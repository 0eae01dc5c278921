package agent

import (
	"slices"

	"deckhand/store"
)

// lastStep returns the latest reply, if any, and the events after it.
func lastStep(events []store.Event) (*store.Reply, []store.Event) {
	for i, event := range slices.Backward(events) {
		if event.Reply != nil {
			return event.Reply, events[i+1:]
		}
	}
	return nil, nil
}

// outcomeOf returns the latest event that speaks to a call, among those that follow its reply.
func outcomeOf(callID string, following []store.Event) *store.Event {
	var outcome *store.Event
	for i, event := range following {
		if event.Reply != nil {
			break // some providers use an id again in a later step
		}
		if event.Result != nil && event.Result.CallID == callID || event.Message != nil && event.Message.Answers == callID {
			outcome = &following[i]
		}
	}
	return outcome
}

func openCalls(events []store.Event) []store.Call {
	reply, following := lastStep(events)
	if reply == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(reply.Calls), func(call store.Call) bool {
		outcome := outcomeOf(call.ID, following)
		return outcome != nil && (outcome.Result == nil || outcome.Result.Status != store.StatusRunning)
	})
}

// pendingResults returns the results that wait for the person or for a job. All are in the latest step.
func pendingResults(events []store.Event) (pending []*store.Event) {
	_, following := lastStep(events)
	for i, event := range following {
		if event.Result != nil && event.Result.Status == store.StatusPending && outcomeOf(event.Result.CallID, following[i+1:]) == nil {
			pending = append(pending, &following[i])
		}
	}
	return pending
}

// Pending returns the result whose question waits for the person's answer, or nil.
func Pending(events []store.Event) *store.Event {
	for _, event := range pendingResults(events) {
		if event.Result.Question != nil {
			return event
		}
	}
	return nil
}

func usedSandbox(events []store.Event) bool {
	return slices.ContainsFunc(events, func(e store.Event) bool { return e.Result != nil && e.Result.Box != "" })
}

// Uncopied returns the uploads and saved files that are not in the workspace yet.
func Uncopied(events []store.Event) (uploads []store.File) {
	for _, event := range events {
		switch {
		case event.Message != nil:
			uploads = append(uploads, event.Message.Uploads...)
			if assignment := event.Message.Assignment; assignment != nil {
				uploads = append(uploads, assignment.Inputs...)
			}
		case event.Profile != nil && event.Profile.Copied:
			uploads = slices.DeleteFunc(uploads, func(upload store.File) bool { return upload.Name == event.Profile.Name })
		case event.Replacement != nil:
			uploads = append(uploads, event.Replacement.Saved...)
		case event.Result != nil:
			if event.Result.Box != "" {
				uploads = slices.Clone(event.Result.Uncopied)
			}
			for _, file := range event.Result.Saved {
				if file.Source == "" {
					uploads = append(slices.DeleteFunc(uploads, func(old store.File) bool { return old.Replaces && old.Name == file.Name }), file)
				}
			}
		}
	}
	return uploads
}

func steps(events []store.Event) (count int) {
	for _, event := range events {
		if event.Reply != nil {
			count++
		}
	}
	return count
}

func notices(events []store.Event, kind store.NoticeKind) (count int) {
	for _, event := range events {
		if event.Notice != nil && event.Notice.Kind == kind {
			count++
		}
	}
	return count
}

// crashesInARow counts the resumptions since a tool call last ran to its end.
func crashesInARow(events []store.Event) int {
	for i, event := range slices.Backward(events) {
		if event.Result != nil && event.Result.Status != store.StatusInterrupted {
			return notices(events[i:], store.NoticeResumed)
		}
	}
	return notices(events, store.NoticeResumed)
}

// lostState says what the model takes to exist that is not in this box and kernel.
func lostState(events []store.Event, box, kernel string) string {
	for _, event := range slices.Backward(events) {
		switch known := event.Result; {
		case event.Notice != nil && event.Notice.Kind == store.NoticeStateLost:
			return ""
		case known == nil || known.Box == "":
		case known.BoxLost:
			return ""
		case known.Box != box:
			return boxLost
		case known.Kernel != "" && known.Kernel != kernel:
			return kernelLost
		default:
			return ""
		}
	}
	return ""
}
