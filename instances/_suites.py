"""The named suites."""

SUITES = {
    "paper": """
        path:100 star:100 tree:100 tree:1000 cycle:5 cycle:6 cycle:100 cycle:101 cycle:1000
        grid:4x4 grid:6x6 grid:10x10 grid:32x32
        m-dependent:12:4 m-dependent:100:2 m-dependent:1000:10 regions:100:4 regions:1000:4
    """,
    "small": """
        kite petersen chvatal frucht icosahedron heawood florentine pappus dodecahedron karate
        cycle:7 grid:3x3 grid:4x4 grid:5x5 m-dependent:12:4 bipartite:3x12 wheel:16 hypercube:4
        tree:30 gnm:20:30 cubic:20 preferential:25:2 delaunay:20 geometric:30:6 regions:30:6
    """,
    "medium": """
        davis tutte hoffman-singleton lesmis grid:6x6 grid:8x8 grid:16x16:shuffle=1
        grid:32x32:shuffle=1 torus:12x12 hypercube:6 wheel:100 m-dependent:500:7:shuffle=1
        gnm:100:150 gnm:1000:1500 cubic:100 cubic:1000 preferential:100:2 preferential:1000:2
        delaunay:50 delaunay:200 delaunay:1000 geometric:200:8 geometric:1000:8
        regions:200:6 regions:1000:6
    """,
    "large": """
        grid:64x64:shuffle=1 grid:100x100:shuffle=1 torus:100x100 gnm:10000:15000 cubic:10000
        preferential:10000:2 delaunay:10000 geometric:10000:8 regions:10000:6
        grid:256x256:shuffle=1 preferential:100000:2 delaunay:100000 regions:100000:6
        grid:1000x1000:shuffle=1
    """,
}
