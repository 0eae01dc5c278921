package agent

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"deckhand/internal/say"
	"deckhand/sandbox"
	"deckhand/store"
)

// The profiles of the files that come together share ProfileBudget characters,
// about 1,500 tokens, unless that would leave each less than leastProfile.
const ProfileBudget, leastProfile = 5000, 600

// maxPictures bounds those of them that the model is shown unasked.
const maxPictures = 10

// profileUploads describes each new upload, which saves the model the step of looking.
func (r *run) profileUploads(ctx context.Context) error {
	events := r.journal.Events()
	described := profiles(events)
	var fresh []store.File
	for _, event := range events {
		if event.Message != nil {
			fresh = append(fresh, event.Message.Uploads...)
		}
	}
	fresh = slices.DeleteFunc(fresh, func(upload store.File) bool { return described[upload.Name] != nil })
	for i, upload := range fresh {
		budget, pieces := max(ProfileBudget/len(fresh), leastProfile), 0
		if i < maxPictures && r.desk.Sees() {
			pieces = min(max(maxPictures/len(fresh), 1), MaxPieces)
		}
		profile, boxLost := r.profile(ctx, upload, budget, pieces)
		if boxLost && ctx.Err() == nil { // only once more, since the file may be what killed it
			profile, _ = r.profile(ctx, upload, budget, pieces)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := r.journal.Append(store.Event{Profile: profile}); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) profile(ctx context.Context, upload store.File, budget, pieces int) (profile *store.Profile, boxLost bool) {
	profile = &store.Profile{Name: upload.Name}
	box, err := r.desk.box(ctx)
	if err == nil {
		err = r.desk.copyUpload(ctx, box, upload)
	}
	var found sandbox.FileProfile
	if profile.Copied = err == nil; profile.Copied {
		found, err = box.Profile(ctx, path.Join(r.desk.Folder(), upload.Name), budget)
	}
	var view View
	if profile.Copied && pieces > 0 {
		view = r.desk.pictureOf(ctx, box, upload, pieces)
	}
	switch unreadable, refused := errors.AsType[*sandbox.UnreadableError](err); {
	case refused:
		profile.Text = fmt.Sprintf(unreadableProfile, unreadable.Reason.In(say.English))
		profile.Warning = unreadable.Reason.In(r.desk.Language())
	case err != nil:
		profile.Text = fmt.Sprintf(failedProfile, err)
	default:
		profile.Text = Quote("profile", found.Text)
		profile.Warning = r.warning(found.Surprises)
		if found.HasNotes {
			profile.Text = Lines(profile.Text, heedNotes)
		}
	}
	if len(view.Images) > 0 {
		profile.Image, profile.Pieces, profile.Text = &view.Images[0], view.Images[1:], Lines(profile.Text, view.Note)
	}
	return profile, box != nil && box.Err() != nil
}

func (r *run) warning(surprises []sandbox.Message) string {
	var sentences []string
	for _, surprise := range surprises {
		sentences = append(sentences, surprise.In(r.desk.Language()))
	}
	return fmt.Sprintf("%.600s", strings.Join(sentences, " "))
}

// profiles returns a log's profiles by file name.
func profiles(events []store.Event) map[string]*store.Profile {
	byName := map[string]*store.Profile{}
	for _, event := range events {
		if event.Profile != nil {
			byName[event.Profile.Name] = event.Profile
		}
	}
	return byName
}
