.subckt diffamp outp inp inn outn
B1 outp 0 V = tanh(16*V(inp,inn))
B2 outn 0 V = tanh(16*V(inn,inp))
.ends
.control
echo the amplifier's own test bench
.endc
