// Package adapters tests the Slack and Telegram adapters by themselves, through
// their client libraries, against the stand-in servers. It needs no Docker.
package adapters
