# SPDX-License-Identifier: GPL-2.0-or-later
# csroute for the board, from the checkout that this file is in, with Buildroot's libraries.
CSROUTE_SITE = $(BR2_EXTERNAL_CSROUTE_PATH)/../..
CSROUTE_SITE_METHOD = local
CSROUTE_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude=/build
CSROUTE_LICENSE = GPL-2.0+
CSROUTE_LICENSE_FILES = LICENSE
CSROUTE_DEPENDENCIES = dtc elfutils inih jansson opencsd zlib zstd

# It is built as on an arm64 machine, but with nothing from Debian.
define CSROUTE_BUILD_CMDS
	$(TARGET_MAKE_ENV) $(MAKE) -C $(@D) build/host/csroute NATIVE_ARM64=yes PACKAGES_host= PACKAGES_arm64= \
		CROSS_COMPILE="$(TARGET_CROSS)" CC="$(TARGET_CC)" CFLAGS="$(TARGET_CFLAGS)" LDFLAGS="$(TARGET_LDFLAGS)" \
		LIBS="-lopencsd_c_api -lopencsd -lstdc++ -lelf -lfdt -ljansson -linih -lz -lzstd -lresolv -lm -pthread"
endef

define CSROUTE_INSTALL_TARGET_CMDS
	$(INSTALL) -D -m 755 $(@D)/build/host/csroute $(TARGET_DIR)/usr/bin/csroute
endef

$(eval $(generic-package))
