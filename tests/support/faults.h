// Makes one call on the way to the disk go wrong. The tests are linked so that the product's calls come through here.
#pragma once

typedef enum {
    FAULT_FULL_DISK, // That call fails, and so do all later ones.
    FAULT_BRIEF,     // That call alone fails.
    FAULT_SIGNAL,    // SIGTERM arrives.
    FAULT_KILL       // The process ends, with this status and with nothing flushed.
} Fault;

enum { KILLED_STATUS = 99 };

// The fault comes at the call of this number, counted from 0.
void fault_arm(Fault fault, int call);
// Gives the number of calls since it was armed.
int fault_disarm(void);
