package slack

import "sync"

// maxBacklog bounds one lane. Slack sends what is turned away again.
const maxBacklog = 200

// lanes runs jobs in order within a key, and side by side across keys. The zero
// value is ready.
type lanes struct {
	mu sync.Mutex
	// waiting has an entry for each key whose goroutine is running.
	waiting map[string][]func()
	running sync.WaitGroup
}

// add queues a job without blocking, unless its lane is full.
func (l *lanes) add(key string, job func()) (queued bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs, busy := l.waiting[key]
	if len(jobs) >= maxBacklog {
		return false
	}
	if l.waiting == nil {
		l.waiting = map[string][]func(){}
	}
	l.waiting[key] = append(jobs, job)
	if !busy {
		l.running.Go(func() {
			for job := l.next(key); job != nil; job = l.next(key) {
				job()
			}
		})
	}
	return true
}

func (l *lanes) next(key string) func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := l.waiting[key]
	if len(jobs) == 0 {
		delete(l.waiting, key)
		return nil
	}
	l.waiting[key] = jobs[1:]
	return jobs[0]
}

func (l *lanes) wait() { l.running.Wait() }
