# A contact sheet of constants, to choose from. After the run: gridloom report outputs/julia-sweep
version: 3
size: [960, 640]
antialias: 2
stages:
  - {type: julia, span: 3.4, iterations: 600, value: smooth}
  - {type: colorize, curve: log, period: 3.6, shift: 0.55}
  - {type: save, path: julia.png}
sweep:
  julia.c: [-0.8+0.156i, -0.7269+0.1889i, -0.835-0.2321i, -0.70176-0.3842i, -0.4+0.6i, -0.54+0.54i, -0.162+1.04i,
            0.285+0.01i, 0.355+0.355i, 0.37+0.1i, 0.34-0.05i, -0.194+0.6557i, -1.476, -1.25+0.02i]
