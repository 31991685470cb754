"""Times OpenMM on the system of `particles/*/protein`, measures its drift, or makes the tests' references.

python bench/particles/openmm_peer.py speed CUDA 20000
python bench/particles/openmm_peer.py drift CPU 10000
python bench/particles/openmm_peer.py energy TOPOLOGY COORDINATES CUTOFF
"""

import gzip
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

AMBER = Path(os.environ.get("HEADRACE_DATA", "../shared/data")) / "particles" / "amber"
KCAL = unit.kilocalorie_per_mole


def read(topology: str, coordinates: str) -> tuple[app.AmberPrmtopFile, app.AmberInpcrdFile]:
    with tempfile.TemporaryDirectory() as folder:
        for name, source in (("topology", topology), ("start.rst7", coordinates)):
            data = (AMBER / source).read_bytes()
            Path(folder, name).write_bytes(gzip.decompress(data) if source.endswith(".gz") else data)
        start = app.AmberInpcrdFile(f"{folder}/start.rst7")
        return app.AmberPrmtopFile(f"{folder}/topology", periodicBoxVectors=start.boxVectors), start


def add_copy(system: openmm.System, one: openmm.System) -> None:
    offset = system.getNumParticles()
    for atom in range(one.getNumParticles()):
        system.addParticle(one.getParticleMass(atom))

    def copy(source: object, target: object, kind: str, atoms: int) -> None:
        for term in range(getattr(source, f"getNum{kind}s")()):
            values = getattr(source, f"get{kind}Parameters")(term)
            getattr(target, f"add{kind}")(*(atom + offset for atom in values[:atoms]), *values[atoms:])

    copy(one, system, "Constraint", 2)
    for source, target in zip(one.getForces(), system.getForces(), strict=True):
        for kind, atoms in (("Bond", 2), ("Angle", 3), ("Torsion", 4), ("Particle", 0), ("Exception", 2)):
            if hasattr(source, f"getNum{kind}s"):
                copy(source, target, kind, atoms)


def trpzip(platform: str, integrator: openmm.Integrator, side: int, hydrogen_mass: float) -> openmm.Context:
    topology, start = read("tz2.truncoct.parm7.gz", "tz2.truncoct.rst7.gz")
    one = topology.createSystem(
        app.PME, 0.9, app.HBonds, removeCMMotion=False, hydrogenMass=hydrogen_mass * unit.dalton
    )
    system = openmm.XmlSerializer.clone(one)
    for _ in range(side * side - 1):
        add_copy(system, one)
    edges = np.array(start.boxVectors.value_in_unit(unit.nanometer))
    positions = np.array(start.positions.value_in_unit(unit.nanometer))
    shifts = [x * edges[0] + y * edges[1] for x, y in itertools.product(range(side), repeat=2)]
    box = [openmm.Vec3(*edge) for edge in edges * [[side], [side], [1]]]
    system.setDefaultPeriodicBoxVectors(*app.internal.unitcell.reducePeriodicBoxVectors(box))
    precision = {"Precision": os.environ.get("OPENMM_PRECISION", "mixed")} if platform == "CUDA" else {}
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform), precision)
    context.setPositions(np.concatenate([positions + shift for shift in shifts]))
    context.applyConstraints(1e-8)
    context.setVelocitiesToTemperature(300, 1)
    return context


def speed(platform: str, steps: str) -> None:
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.004)
    context = trpzip(platform, integrator, 2, 3.024)
    integrator.step(int(steps) // 10)
    context.getState(getEnergy=True)
    began = time.perf_counter()
    integrator.step(int(steps))
    energy = context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(KCAL)
    print(f"{int(steps) * 4e-6 * 86400 / (time.perf_counter() - began):.1f} ns/day, energy {energy:.0f}")


def drift(platform: str, steps: str) -> None:
    integrator = openmm.VerletIntegrator(0.002)
    integrator.setConstraintTolerance(1e-8)
    context = trpzip(platform, integrator, 1, 1.008)
    totals = []
    for _ in range(100):
        integrator.step(int(steps) // 100)
        state = context.getState(getEnergy=True)
        totals.append((state.getPotentialEnergy() + state.getKineticEnergy()).value_in_unit(KCAL))
    print(f"{np.polyfit(np.linspace(0, int(steps) * 2e-6, 100), totals, 1)[0]:.3g} kcal/mol/ns")


def energy(topology_name: str, coordinates_name: str, cutoff: str) -> None:
    topology, start = read(topology_name, coordinates_name)
    system = topology.createSystem(app.PME, float(cutoff), rigidWater=False, ewaldErrorTolerance=1e-6)
    for group, force in enumerate(system.getForces()):
        force.setForceGroup(group)
    context = openmm.Context(
        system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("Reference")
    )
    context.setPositions(start.positions)
    context.computeVirtualSites()
    for group, force in enumerate(system.getForces()):
        part = context.getState(getEnergy=True, groups={group}).getPotentialEnergy()
        print(force.getName(), f"{part.value_in_unit(KCAL):.6f}")
    state = context.getState(getEnergy=True, getForces=True)
    forces = state.getForces(asNumpy=True).value_in_unit(KCAL / unit.angstrom)
    print("total", f"{state.getPotentialEnergy().value_in_unit(KCAL):.6f}")
    print("forces on atoms 10 and 26", forces[9], forces[25])


if __name__ == "__main__":
    {"speed": speed, "drift": drift, "energy": energy}[sys.argv[1]](*sys.argv[2:])
