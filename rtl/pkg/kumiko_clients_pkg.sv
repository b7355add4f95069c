// SPDX-License-Identifier: Apache-2.0
// The byte memory's clients, the most urgent first. The units come before the host's port.
package kumiko_clients_pkg;
  localparam int unsigned ReadHash = 0, ReadDecode = 1, ReadBytes = 2, ReadHost = 3;
  localparam int unsigned WriteEncode = 0, WriteHash = 1, WriteBytes = 2, WriteHost = 3;
endpackage
