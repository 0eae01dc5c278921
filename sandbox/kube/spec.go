package kube

import (
	"crypto/sha256"
	"encoding/hex"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"deckhand/sandbox"
	"deckhand/store"
)

const (
	installLabel = "deckhand.install"
	sandboxLabel = "deckhand.sandbox"
	// personLabel holds a digest, as a label cannot have a colon. The annotation of that name holds the id.
	personLabel = "deckhand.person"

	containerName = "sandbox"
	userID        = int64(1000)
	gibibyte      = 1 << 30
)

func digest(person store.Person) string {
	sum := sha256.Sum256([]byte(person))
	return hex.EncodeToString(sum[:16])
}

func (d *Driver) metadata(key string, person store.Person) meta.ObjectMeta {
	return meta.ObjectMeta{
		Name: d.name(key),
		Labels: map[string]string{
			"app.kubernetes.io/name": "deckhand-sandbox",
			installLabel:             d.Install, sandboxLabel: key, personLabel: digest(person),
		},
		Annotations: map[string]string{personLabel: string(person)},
	}
}

func size(bytes int64) *resource.Quantity { return resource.NewQuantity(bytes, resource.BinarySI) }

func unlessEmpty(name string) *string {
	if name == "" {
		return nil
	}
	return &name
}

// claimSize lets a workspace reach its limit. A sandbox is stopped when its disk
// has less than 2 GiB free, and a file system keeps some for itself.
func claimSize(disk int64) int64 {
	needed := (disk + 2*gibibyte) * 11 / 10
	return (needed + gibibyte - 1) / gibibyte * gibibyte
}

func (d *Driver) claim(key string, person store.Person) *core.PersistentVolumeClaim {
	return &core.PersistentVolumeClaim{ObjectMeta: d.metadata(key, person), Spec: core.PersistentVolumeClaimSpec{
		AccessModes:      []core.PersistentVolumeAccessMode{core.ReadWriteOnce},
		StorageClassName: unlessEmpty(d.StorageClass),
		Resources:        core.VolumeResourceRequirements{Requests: core.ResourceList{core.ResourceStorage: *size(claimSize(d.Limits.Disk))}},
	}}
}

func (d *Driver) pod(key string, person store.Person) *core.Pod {
	inMemory := func(bytes int64) core.VolumeSource {
		return core.VolumeSource{EmptyDir: &core.EmptyDirVolumeSource{Medium: core.StorageMediumMemory, SizeLimit: size(bytes)}}
	}
	return &core.Pod{ObjectMeta: d.metadata(key, person), Spec: core.PodSpec{
		Hostname:                      "sandbox",
		Containers:                    []core.Container{d.container()},
		RuntimeClassName:              unlessEmpty(d.RuntimeClass),
		RestartPolicy:                 core.RestartPolicyNever,
		TerminationGracePeriodSeconds: new(int64(1)),
		AutomountServiceAccountToken:  new(false),
		EnableServiceLinks:            new(false),
		// The gateway's proxy resolves names. A lookup here should fail at once, not wait on dropped packets.
		DNSPolicy: core.DNSNone,
		DNSConfig: &core.PodDNSConfig{Nameservers: []string{"127.0.0.1"}},
		SecurityContext: &core.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(userID), RunAsGroup: new(userID),
			FSGroup: new(userID), FSGroupChangePolicy: new(core.FSGroupChangeOnRootMismatch),
			SeccompProfile: &core.SeccompProfile{Type: core.SeccompProfileTypeRuntimeDefault},
		},
		Volumes: []core.Volume{
			{Name: "workspace", VolumeSource: core.VolumeSource{PersistentVolumeClaim: &core.PersistentVolumeClaimVolumeSource{ClaimName: d.name(key)}}},
			// Both count as memory, so filling them must leave room to run.
			{Name: "tmp", VolumeSource: inMemory(d.Limits.Memory / 4)},
			{Name: "shm", VolumeSource: inMemory(d.Limits.Memory / 16)},
		},
	}}
}

func (d *Driver) container() core.Container {
	share := func(parts int64) core.ResourceList {
		return core.ResourceList{
			core.ResourceMemory: *size(d.Limits.Memory / parts),
			core.ResourceCPU:    *resource.NewMilliQuantity(int64(d.Limits.CPUs*1000)/parts, resource.DecimalSI),
		}
	}
	return core.Container{
		Name: containerName, Image: d.Image,
		// A node is promised as many times over as a Docker host is.
		Resources: core.ResourceRequirements{Limits: share(1), Requests: share(sandbox.Overcommit)},
		SecurityContext: &core.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &core.Capabilities{Drop: []core.Capability{"ALL"}},
		},
		VolumeMounts: []core.VolumeMount{
			{Name: "workspace", MountPath: sandbox.Workspace}, {Name: "tmp", MountPath: "/tmp"}, {Name: "shm", MountPath: "/dev/shm"},
		},
		// This is a writable file on the node's own disk, so it goes where the user cannot reach.
		TerminationMessagePath: "/root/termination-log",
	}
}
