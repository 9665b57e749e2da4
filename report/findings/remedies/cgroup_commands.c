#include "report/findings/remedies/cgroup_commands.h"

#include <inttypes.h>

#include "lib/shell.h"
#include "parse/cgroup_path.h"
#include "report/waiting/contender.h"

#define USUAL_MOUNT "/sys/fs/cgroup"
#define USUAL_PERIOD_US 100000
#define SHORT_ID_LENGTH 12
#define UNIT_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789:_.-\\@"

enum manager { MANAGER_NONE, MANAGER_SYSTEMD, MANAGER_DOCKER, MANAGER_PODMAN, MANAGER_CRI };

/* Each command ends with a container's id. */
static const struct {
	const char *command, *shares;
} runtimes[] = {
	[MANAGER_DOCKER] = { "docker update", "--cpu-shares" },
	[MANAGER_PODMAN] = { "podman update", "--cpu-shares" },
	[MANAGER_CRI] = { "crictl update", "--cpu-share" },
};

bool cgroups_are_v1(const struct account *account)
{
	const struct live_cgroup *root = cgroups_find_named(account, substr_of("/"));

	return root && root->latest.flags & CGROUP_IS_V1;
}

/* Below any other unit than a slice, the cgroups are delegated, as to a user's own manager. */
static bool is_below_slices(const char *path)
{
	struct substr rest = substr_of(path + 1);

	for (struct substr name = substr_cut(&rest, '/'); rest.len; name = substr_cut(&rest, '/'))
		if (!substr_ends(name, ".slice"))
			return false;
	return true;
}

bool cgroup_is_unit(const struct account *account, const char *path)
{
	const char *name = strrchr(path, '/') + 1;

	return cgroups_find_named(account, substr_of("/init.scope")) && is_below_slices(path) &&
	       !name[strspn(name, UNIT_CHARACTERS)] && name[name[0] == '_'] != '-' &&
	       (substr_ends(substr_of(name), ".service") ||
		substr_ends(substr_of(name), ".scope") || substr_ends(substr_of(name), ".slice"));
}

static enum manager manager_of(const struct account *account, const char *path)
{
	const struct container container = cgroup_container(path);

	/* Root's runtime does not know a user's containers. */
	if (container.id.len && !strstr(path, "/user@")) {
		if (container.is_of_pod)
			return MANAGER_CRI;
		if (streq(container.runtime, "docker"))
			return MANAGER_DOCKER;
		if (streq(container.runtime, "podman"))
			return MANAGER_PODMAN;
	}
	return cgroup_is_unit(account, path) ? MANAGER_SYSTEMD : MANAGER_NONE;
}

static void put_file(struct buf *out, const char *mount, const char *path, const char *file)
{
	AUTO_BUF struct buf name = { 0 };

	buf_puts(&name, mount);
	cgroup_put_real(&name, path[1] ? path : "");
	buf_printf(&name, "/%s", file);
	shell_put_ascii_word(out, buf_str(&name));
}

static void write_file(struct remedy *remedy, const char *mount, const char *path, const char *file,
		       const char *value)
{
	AUTO_BUF struct buf words = { 0 };

	shell_put_word(&words, value);
	buf_puts(&words, " > ");
	put_file(&words, mount, path, file);
	remedy_add_command(remedy, "echo %s", buf_str(&words));
}

static void write_cpu(struct remedy *remedy, const struct account *account, const char *path,
		      const char *file, const char *value)
{
	const char *mount = run_cgroup_dirs(account->info)->cpu;

	if (!mount)
		mount = cgroups_are_v1(account) ? USUAL_MOUNT "/cpu" : USUAL_MOUNT;
	write_file(remedy, mount, path, file, value);
}

static const char *cpuset_mount(const struct account *account)
{
	const char *mount = run_cgroup_dirs(account->info)->cpuset;

	return mount ? mount : cgroups_are_v1(account) ? USUAL_MOUNT "/cpuset" : USUAL_MOUNT;
}

void command_write_cpuset(struct remedy *remedy, const struct account *account, const char *path,
			  const char *file, const char *value)
{
	write_file(remedy, cpuset_mount(account), path, file, value);
}

void command_add_cpus(struct remedy *remedy, const struct account *account, const char *path,
		      const struct cpuset *cpus)
{
	AUTO_BUF struct buf list = { 0 }, file = { 0 };

	cpuset_put_list(&list, cpus);
	for (size_t length = 0; path[length] && path[1];) {
		AUTO_FREE char *level = NULL;

		length += 1 + strcspn(path + length + 1, "/");
		level = xstrndup(path, length);
		file.len = 0;
		put_file(&file, cpuset_mount(account), level, "cpuset.cpus");
		remedy_add_command(remedy, "f=%s; echo $(cat \"$f\"),%s > \"$f\"", buf_str(&file),
				   buf_str(&list));
	}
}

/* systemd puts '_' before a unit's name if that could be taken for a controller's file. */
static void set_property(struct remedy *remedy, const char *path, const char *name,
			 const char *value)
{
	const char *unit = strrchr(path, '/') + 1;
	AUTO_BUF struct buf real = { 0 }, word = { 0 };

	cgroup_put_real(&real, unit + (*unit == '_'));
	shell_put_ascii_word(&word, buf_str(&real));
	remedy_add_command(remedy, "systemctl set-property --runtime %s %s=%s", buf_str(&word),
			   name, value);
}

static void update_container(struct remedy *remedy, enum manager manager, const char *path,
			     const char *option, const char *value)
{
	remedy_add_command(remedy, "%s %s %s %.*s", runtimes[manager].command, option, value,
			   SHORT_ID_LENGTH, cgroup_container(path).id.at);
}

void command_set_quota(struct remedy *remedy, const struct account *account,
		       const struct live_cgroup *cgroup, uint64_t quota_us)
{
	const char *path = cgroup->latest.path;
	const enum manager manager = manager_of(account, path);
	const uint64_t period_us = cgroup->latest.period_us;
	const uint64_t percent = (100 * quota_us + period_us - 1) / period_us;
	AUTO_BUF struct buf value = { 0 };

	if (manager == MANAGER_SYSTEMD) {
		buf_printf(&value, "%" PRIu64 "%%", percent);
		set_property(remedy, path, "CPUQuota", buf_str(&value));
	} else if (manager == MANAGER_NONE && cgroups_are_v1(account)) {
		buf_put_u64(&value, quota_us);
		write_cpu(remedy, account, path, "cpu.cfs_quota_us", buf_str(&value));
	} else if (manager == MANAGER_NONE) {
		buf_printf(&value, "%" PRIu64 " %" PRIu64, quota_us, period_us);
		write_cpu(remedy, account, path, "cpu.max", buf_str(&value));
	} else if (manager == MANAGER_CRI || period_us != USUAL_PERIOD_US) {
		buf_printf(&value, "%" PRIu64 " --cpu-period %" PRIu64, quota_us, period_us);
		update_container(remedy, manager, path, "--cpu-quota", buf_str(&value));
	} else {
		buf_printf(&value, "%" PRIu64 ".%02" PRIu64, percent / 100, percent % 100);
		update_container(remedy, manager, path, "--cpus", buf_str(&value));
	}
}

void command_set_weight(struct remedy *remedy, const struct account *account,
			const struct live_cgroup *cgroup, uint64_t weight)
{
	const char *path = cgroup->latest.path;
	const enum manager manager = manager_of(account, path);
	const bool is_v1 = cgroups_are_v1(account);
	AUTO_FREE char *plain = xasprintf("%" PRIu64, weight);
	AUTO_FREE char *shares =
		xasprintf("%.0f", (double)weight * NICE_0_WEIGHT / CGROUP_WEIGHT_DEFAULT);

	if (cgroup->latest.flags & CGROUP_IS_IDLE && (manager != MANAGER_SYSTEMD || is_v1))
		write_cpu(remedy, account, path, "cpu.idle", "0");
	if (manager == MANAGER_SYSTEMD)
		set_property(remedy, path, "CPUWeight", plain);
	else if (manager == MANAGER_NONE)
		write_cpu(remedy, account, path, is_v1 ? "cpu.shares" : "cpu.weight",
			  is_v1 ? shares : plain);
	else
		update_container(remedy, manager, path, runtimes[manager].shares, shares);
}

void command_set_idle(struct remedy *remedy, const struct account *account,
		      const struct live_cgroup *cgroup)
{
	const char *path = cgroup->latest.path;

	if (manager_of(account, path) == MANAGER_SYSTEMD && !cgroups_are_v1(account)) {
		set_property(remedy, path, "CPUWeight", "idle");
		return;
	}
	/* In version 1, a unit is in the CPU controller's tree only once it has a setting. */
	if (cgroup->latest.weight == CGROUP_ABSENT)
		command_set_weight(remedy, account, cgroup, LEAST_CGROUP_WEIGHT);
	write_cpu(remedy, account, path, "cpu.idle", "1");
}

void command_set_cpus(struct remedy *remedy, const struct account *account, const char *path,
		      const struct cpuset *cpus)
{
	const enum manager manager = manager_of(account, path);
	AUTO_BUF struct buf list = { 0 };

	cpuset_put_list(&list, cpus);
	if (manager == MANAGER_SYSTEMD && !cgroups_are_v1(account))
		set_property(remedy, path, "AllowedCPUs", buf_str(&list));
	else if (manager == MANAGER_SYSTEMD || manager == MANAGER_NONE)
		command_write_cpuset(remedy, account, path, "cpuset.cpus", buf_str(&list));
	else
		update_container(remedy, manager, path, "--cpuset-cpus", buf_str(&list));
}
