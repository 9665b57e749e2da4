#include "schedstats/capture/file_access.h"

#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_NAME "system.posix_acl_access"
/* Which chown() leaves as it is. */
#define NO_ID UINT32_MAX

static uint32_t sudo_id(const char *variable)
{
	const char *text = geteuid() ? NULL : getenv(variable);
	uint64_t id;

	return text && substr_to_u64(substr_of(text), &id) && id < NO_ID ? (uint32_t)id : NO_ID;
}

void file_give_to_user(int fd)
{
	/* If the file system cannot, the file stays root's, and private. */
	if (sudo_id("SUDO_UID") != NO_ID)
		(void)!fchown(fd, sudo_id("SUDO_UID"), sudo_id("SUDO_GID"));
}

bool file_copy_access(int fd, int from, const struct stat *status)
{
	const bool same_owner = fchown(fd, status->st_uid, status->st_gid) == 0;
	const bool same_group = same_owner || fchown(fd, NO_ID, status->st_gid) == 0;
	AUTO_FREE char *acl = xcalloc(XATTR_SIZE_MAX, 1);
	const ssize_t acl_size = fgetxattr(from, ACL_NAME, acl, XATTR_SIZE_MAX);

	/* What the old group could do must not pass to another. */
	fchmod(fd, status->st_mode & (same_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
	if (acl_size > 0 && same_group)
		fsetxattr(fd, ACL_NAME, acl, (size_t)acl_size, 0);
	return same_owner || status->st_uid == geteuid();
}

/* The test of fs.protected_regular. */
bool file_is_strangers(const struct out_path *path)
{
	const uid_t owner = path->status.st_uid;
	struct stat dir;

	return path->exists && owner != geteuid() && owner != sudo_id("SUDO_UID") &&
	       fstat(path->dir, &dir) == 0 && dir.st_mode & S_ISVTX && dir.st_mode & S_IWOTH &&
	       owner != dir.st_uid;
}
