using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>
    /// A signal of World.CreateSignal. It is only a reference: once the signal is gone, calls throw with
    /// Status.ErrorStaleId.
    /// </summary>
    public readonly unsafe struct Signal : IEquatable<Signal>
    {
        public readonly World World;
        public readonly SignalId Id;

        internal Signal(World world, SignalId id)
        {
            World = world;
            Id = id;
        }

        World Owner => World ?? throw new InvalidOperationException("This Signal was never created.");

        /// <summary>Its links end at once.</summary>
        public void Remove() => Owner.Check(Native.pk_signal_remove(World.Writable, Id));

        /// <summary>For a signal without an agent.</summary>
        public void Move(Vec3 position, Vec3 velocity = default(Vec3)) =>
            Owner.Check(Native.pk_signal_move(World.Writable, Id, &position, &velocity));

        /// <summary>One that is off is not sensed, and its links cool down.</summary>
        public void SetEnabled(bool enabled) => Owner.Check(Native.pk_signal_set_enabled(World.Writable, Id, enabled));
        /// <summary>How lit it is, from 0 to 1; null leaves it to the light queries.</summary>
        public void SetLight(float? light) => Owner.Check(Native.pk_signal_set_light(World.Writable, Id, light ?? -1));

        public static implicit operator SignalId(Signal signal) => signal.Id;
        public static bool operator ==(Signal a, Signal b) => a.Equals(b);
        public static bool operator !=(Signal a, Signal b) => !a.Equals(b);
        public bool Equals(Signal other) => World == other.World && Id == other.Id;
        public override bool Equals(object other) => other is Signal && Equals((Signal)other);
        public override int GetHashCode() => Id.GetHashCode();
        public override string ToString() => Id.ToString();
    }

    /// <summary>One sensor of one agent.</summary>
    public readonly unsafe struct Sensor
    {
        public readonly Agent Agent;
        public readonly string Name;

        internal Sensor(Agent agent, string name)
        {
            Agent = agent;
            Name = name;
        }

        World World => Agent.World ?? throw new InvalidOperationException("This Sensor belongs to no agent.");

        /// <summary>Read them, change them, and write them back with SetSettings.</summary>
        public SensorSettings GetSettings() =>
            World.Check(Native.sensor_get_settings(World.Handle, Agent, Name, out SensorSettings settings), settings);

        public void SetSettings(SensorSettings settings)
        {
            pk_sensor_settings raw = settings.ToNative(default(Pins));
            World.Check(Native.sensor_set_settings(World.Writable, Agent, Name, &raw,
                (uint)sizeof(pk_sensor_settings)));
        }

        public List<ConeDef> GetCones()
        {
            var cones = new List<ConeDef>();
            return World.Check(Native.sensor_get_cones(World.Handle, Agent, Name, cones), cones);
        }

        /// <summary>Gives it cones of its own; with none it has its definition's again.</summary>
        public void SetCones(params ConeDef[] cones)
        {
            using (var pins = Pins.Open())
            {
                pk_cone_def* raw = ConeDef.ToNative(cones, pins);
                World.Check(Native.sensor_set_cones(World.Writable, Agent, Name, raw, (uint)cones.Length,
                    (uint)sizeof(pk_cone_def)));
            }
        }

        /// <summary>Why it does or does not sense a signal, as things stand.</summary>
        public Explanation Explain(SignalId signal) =>
            World.Check(Native.sensor_explain(World.Handle, Agent, Name, signal, out Explanation why), why);
    }
}
