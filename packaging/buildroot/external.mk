# SPDX-License-Identifier: GPL-2.0-or-later
include $(BR2_EXTERNAL_CSROUTE_PATH)/package/csroute/csroute.mk
