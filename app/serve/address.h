/* Where a running editor leaves its address for `scrim mcp --attach`: a line in a file that only its user can
 * read. */
#ifndef SERVE_ADDRESS_H
#define SERVE_ADDRESS_H

#define SERVE_ADDRESS_FILE ".lunco/server"

/* Host, port and token. Browsers send no fragment anywhere, so the token stays out of logs. */
#define SERVE_ADDRESS_FORMAT "http://%s:%u/#token=%s"

#define SERVE_TOKEN_LETTERS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

enum { SERVE_MOST_ADDRESS = 256 };

#endif
