// Keeps a JVM on loopback, through LD_PRELOAD. The shuffle handler, MapReduce's application master
// and Hive's metastore listen on every interface and have no setting for it.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, const struct sockaddr *address, socklen_t length) {
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	if (address->sa_family == AF_INET && length >= sizeof v4) {
		v4 = *(const struct sockaddr_in *)address;
		if (ntohl(v4.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET) v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		return syscall(SYS_bind, fd, &v4, sizeof v4);
	}
	if (address->sa_family == AF_INET6 && length >= sizeof v6) {
		v6 = *(const struct sockaddr_in6 *)address;
		if (!IN6_IS_ADDR_LOOPBACK(&v6.sin6_addr)) inet_pton(AF_INET6, "::ffff:127.0.0.1", &v6.sin6_addr);
		return syscall(SYS_bind, fd, &v6, sizeof v6);
	}
	return syscall(SYS_bind, fd, address, length);
}

// Such a server tells its clients the machine's name, which may stand for another address.
int gethostname(char *name, size_t length) {
	snprintf(name, length, "localhost");
	return 0;
}
