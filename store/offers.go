package store

import "time"

// Offer is a question of the program's own, whose buttons stand for commands.
type Offer struct {
	ID string `json:"id"`
	// Seat is who may press them, and where the command is answered.
	Seat
	Choices []Choice  `json:"choices"`
	Expires time.Time `json:"expires"`
}

// Choice is one of an offer's buttons.
type Choice struct {
	Label     string `json:"label"`
	Command   string `json:"command"`
	Arguments string `json:"arguments,omitempty"`
}

// PutOffer records a new offer, and returns its id.
func (tx *Tx) PutOffer(offer Offer) (string, error) {
	offer.ID = newID()
	return offer.ID, put(tx.bolt.Bucket(offersBucket), []byte(offer.ID), offer)
}

// Offer returns nil for one that is used or has expired.
func (tx *Tx) Offer(id string) (*Offer, error) {
	offer, err := get[Offer](tx.bolt.Bucket(offersBucket), []byte(id))
	if offer == nil || offer.Expires.Before(time.Now()) {
		return nil, err
	}
	return offer, nil
}

// DeleteOffer uses one up.
func (tx *Tx) DeleteOffer(id string) error { return tx.bolt.Bucket(offersBucket).Delete([]byte(id)) }

func expiredOffer(tx *Tx, id []byte) (bool, error) {
	offer, err := tx.Offer(string(id))
	return offer == nil, err
}
