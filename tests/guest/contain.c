/*
 * contain own|host ROOT PROGRAM...: runs a program as a container runtime would with
 * --cap-drop ALL --cap-add BPF --cap-add PERFMON. `host` adds --pid host --cgroupns host.
 */
#include <err.h>
#include <linux/capability.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_CAPABILITIES 64

static void must(int result, const char *what)
{
	if (result < 0)
		err(125, "%s", what);
}

static void mount_read_only(const char *source, const char *target, const char *type,
			    unsigned long flags)
{
	must(mount(source, target, type, flags, NULL), target);
	must(mount(NULL, target, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL), target);
}

static void enter(const char *root)
{
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "/");
	must(chroot(root), root);
	must(chdir("/"), root);
	must(mount("proc", "/proc", "proc", 0, NULL), "/proc");
	mount_read_only("/proc/sys", "/proc/sys", NULL, MS_BIND);
	mount_read_only("sysfs", "/sys", "sysfs", 0);
	mount_read_only("cgroup2", "/sys/fs/cgroup", "cgroup2", 0);
	/* At the exec, root gets what is left in the bounding set. */
	for (unsigned long capability = 0; capability < MOST_CAPABILITIES; capability++)
		if (capability != CAP_BPF && capability != CAP_PERFMON)
			prctl(PR_CAPBSET_DROP, capability, 0, 0, 0);
}

int main(int argc, char **argv)
{
	int status;
	pid_t child;

	if (argc < 4)
		errx(125, "usage: contain own|host ROOT PROGRAM...");
	must(unshare(CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWNET |
		     (strcmp(argv[1], "host") != 0 ? CLONE_NEWPID | CLONE_NEWCGROUP : 0)),
	     "unshare");
	child = fork();
	must(child, "fork");
	if (!child) {
		enter(argv[2]);
		must(execv(argv[3], argv + 3), argv[3]);
	}
	must(waitpid(child, &status, 0), "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
