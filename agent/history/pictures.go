package history

import (
	"slices"

	"deckhand/store"
)

const (
	blindResult = "You cannot see images, so the image was left out. Go by the text, or examine it with code."
	crowdedOut  = "Not shown, since a request can carry only so many pictures. Look at the others first, and then use read_file for this one."
	// maxPictureBytes keeps a request under 10 MB, since pictures are sent in base64.
	// Each counts for at least leastPictureBytes, because providers also limit their number.
	maxPictureBytes, leastPictureBytes = 7_000_000, 150_000
)

// WithoutImages returns the replacements that take every image out of the model's view.
func WithoutImages(events []store.Event) (swaps []store.Event) {
	for _, event := range Replaced(events) {
		if pictureBytes(event) > 0 {
			swaps = append(swaps, withoutPictures(event, blindResult))
		}
	}
	return swaps
}

// OldPictures returns the replacements that take pictures out, once there are too many for a request. First the oldest go, down to half
// of what it may carry, but for the person's own for the task, which begins at the Seq first. Those go next, and last any that the model has yet to see.
func OldPictures(view []store.Event, first uint64) (swaps []store.Event) {
	var total int64
	var old, own, unseen []store.Event
	reply, unread := LastStep(view)
	for i, event := range view {
		switch total += pictureBytes(event); {
		case pictureBytes(event) == 0:
		case reply == nil || i >= len(view)-len(unread):
			unseen = slices.Insert(unseen, 0, event)
		case event.Profile != nil && event.Seq >= first:
			own = append(own, event)
		default:
			old = append(old, event)
		}
	}
	if total <= maxPictureBytes {
		return nil
	}
	drop := func(events []store.Event, downTo int64, why string) {
		for _, event := range events {
			if total > downTo {
				swaps, total = append(swaps, withoutPictures(event, why)), total-pictureBytes(event)
			}
		}
	}
	drop(old, maxPictureBytes/2, foldedPicture)
	drop(own, maxPictureBytes, foldedPicture)
	drop(unseen, maxPictureBytes, crowdedOut)
	return swaps
}

func pictureBytes(event store.Event) (total int64) {
	var images []store.File
	if event.Result != nil {
		images = event.Result.Images
	} else if event.Profile != nil {
		images = event.Profile.Images
	}
	for _, image := range images {
		total += max(image.Size, leastPictureBytes)
	}
	return total
}

func withoutPictures(event store.Event, why string) store.Event {
	if event.Profile != nil {
		return Replace(event.Seq, Lines(event.Profile.Text, why))
	}
	return Replace(event.Seq, Lines(ResultText(event.Result), why))
}
