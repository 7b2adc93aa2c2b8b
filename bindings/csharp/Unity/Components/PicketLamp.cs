using System;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>
    /// A light that makes agents easier to see, where the manager's ambient light is low. It switches the Lights on its
    /// object and under it.
    /// </summary>
    [AddComponentMenu("Picket/Picket Lamp")]
    public sealed class PicketLamp : PicketFixture
    {
        [Tooltip("Scripts may set it at any time.")]
        public bool on = true;
        [Tooltip("Metres at which its light has fallen to nothing."), Min(0)]
        public float radius = 6;
        [Tooltip("Its light at its centre; 1 is fully lit."), Min(0)]
        public float intensity = 1;

        [NonSerialized] bool wasOn;

        internal override string AddTo(LevelDef level)
        {
            var def = new LightDef
            {
                Name = NameInLevel,
                At = transform.position,
                On = on,
                Radius = radius,
                Intensity = intensity
            };
            level.Lights.Add(def);
            return $"{def.Name} {def.At} {radius} {intensity}";
        }

        internal override void Apply()
        {
            bool isNew = Id == 0;
            Id = 0;
            Id = (ulong)World.FindLight(NameInLevel) + 1;
            if (!isNew) return;
            World.SetLightOn(Index, on);
            Restore();
        }

        internal override void Restore()
        {
            wasOn = on = World.IsLightOn(Index);
            foreach (Light light in GetComponentsInChildren<Light>(true)) light.enabled = on;
        }

        internal override void BeforeStep(float dt)
        {
            if (on != wasOn) World.SetLightOn(Index, on);
            if (World.IsLightOn(Index) != wasOn) Restore();
        }

        void OnDrawGizmosSelected()
        {
            Gizmos.color = on ? Color.yellow : Color.gray;
            Gizmos.DrawWireSphere(transform.position, radius);
        }
    }
}
